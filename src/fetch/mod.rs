//! Requests, and the manners that go with them.
