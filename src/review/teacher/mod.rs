//! Chooses the pages whose labels teach most.
