//! Recorded work.

use std::ptr;
use std::sync::Arc;

use crate::handle::{Handle, OnDrop, call, get};
use crate::{Result, Stream, sys};

/// Work that was recorded once, and replays for the price of one launch. It keeps alive what it names.
#[derive(Clone, Debug)]
pub struct Graph(Arc<Handle<sys::cw_graph_handle>>);

impl Graph {
    /// Records what `body` enqueues, with `stream` current, instead of running it. Gives the graph and what
    /// `body` returned; arrays in that get their values at each replay.
    ///
    /// What needs a result, such as a download, is an error inside. If `body` fails, nothing is kept.
    pub fn capture<T>(stream: &Stream, body: impl FnOnce() -> Result<T>) -> Result<(Graph, T)> {
        call!(cw_capture_enter(stream.as_raw()))?;
        let discard = OnDrop(|| call!(cw_capture_leave(ptr::null_mut())));
        let value = body()?;
        std::mem::forget(discard);
        Ok((Graph(Arc::new(Handle(get!(cw_capture_leave())?))), value))
    }

    /// Enqueues the work, on the memory that the capture named.
    pub fn replay(&self, stream: &Stream) -> Result<()> {
        call!(cw_graph_replay(self.as_raw(), stream.as_raw()))
    }

    /// The handle for [`sys`], which stays this object's.
    pub fn as_raw(&self) -> sys::cw_graph {
        self.0.0
    }
}
