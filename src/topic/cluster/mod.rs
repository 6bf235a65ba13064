//! Groups of like documents, each named by its terms and its most representative documents.
