//! The window that is drawn on.
//!
//! pixels retries for ever if its window changes size between our look at the size and its taking
//! a frame. Under X11 the user can do that at any moment, so there it draws on a child window,
//! whose size only this thread changes.

use std::sync::Arc;

use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use crate::error::WindowError;
use crate::platform::display_error;

pub(crate) struct Canvas {
    /// First, so that it is dropped before its parent.
    pub(crate) surface: Arc<Window>,
    /// The window that the user sees and resizes.
    pub(crate) frame: Arc<Window>,
}

impl Canvas {
    pub(crate) fn new(event_loop: &ActiveEventLoop, frame: Window) -> Result<Self, WindowError> {
        let frame = Arc::new(frame);
        let handle = frame.window_handle().map_err(display_error)?.as_raw();
        if !matches!(handle, RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)) {
            return Ok(Self { surface: Arc::clone(&frame), frame });
        }
        let child = Window::default_attributes()
            .with_title("")
            .with_position(PhysicalPosition::new(0, 0))
            .with_inner_size(frame.inner_size());
        // SAFETY: the handle must be that of a live window. It is only read by `create_window`,
        // and `frame` owns that window throughout the call.
        #[expect(unsafe_code, reason = "without it, a run of quick resizes hangs the window")]
        let child = unsafe { child.with_parent_window(Some(handle)) };
        Ok(Self { surface: event_loop.create_window(child).map_err(display_error)?.into(), frame })
    }

    /// Makes the surface fill the frame, and returns its size.
    pub(crate) fn fit(&self) -> PhysicalSize<u32> {
        let size = self.frame.inner_size();
        if self.surface.inner_size() == size {
            return size;
        }
        // Asking for the size again waits until the X server has resized the window.
        self.surface.request_inner_size(size).unwrap_or_else(|| self.surface.inner_size())
    }
}
