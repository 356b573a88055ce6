//! The manual, by topic.

/// Links between the pages are defined here first, and so override the files' own.
macro_rules! pages {
    ($($page:ident),*) => {$(
        /// [design]: crate::guide::design
        /// [guarantees]: crate::guide::guarantees
        /// [settings]: crate::guide::settings
        /// [windows]: crate::guide::windows
        /// [twins]: crate::guide::design#growth
        ///
        #[doc = include_str!(concat!("../docs/", stringify!($page), ".md"))]
        pub mod $page {}
    )*};
}

pages!(design, guarantees, migrating, settings, windows);
