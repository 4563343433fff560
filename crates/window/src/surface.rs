//! The window's surface on the graphics device.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use crate::error::WindowError;

pub(crate) struct Surface {
    surface: wgpu::Surface<'static>,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) config: wgpu::SurfaceConfiguration,
    is_configured: bool,
}

impl Surface {
    pub(crate) fn new(
        event_loop: &ActiveEventLoop,
        window: &Arc<Window>,
    ) -> Result<Self, WindowError> {
        pollster::block_on(Self::find(event_loop, window)).ok_or(WindowError::NoDriver)
    }

    async fn find(event_loop: &ActiveEventLoop, window: &Arc<Window>) -> Option<Self> {
        // Without the display's handle, OpenGL cannot draw in a window.
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(Arc::clone(window)).ok()?;
        let options = wgpu::RequestAdapterOptions {
            compatible_surface: Some(&surface),
            power_preference: wgpu::PowerPreference::from_env().unwrap_or_default(),
            ..wgpu::RequestAdapterOptions::default()
        };
        let adapter = instance.request_adapter(&options).await.ok()?;
        let wanted =
            wgpu::DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
        let (device, queue) = adapter.request_device(&wanted).await.ok()?;
        let formats = surface.get_capabilities(&adapter).formats;
        let config = wgpu::SurfaceConfiguration {
            format: egui_wgpu::preferred_framebuffer_format(&formats).ok()?,
            present_mode: wgpu::PresentMode::AutoVsync,
            ..surface.get_default_config(&adapter, 1, 1)?
        };
        Some(Self { surface, device, queue, config, is_configured: false })
    }

    /// The texture to draw the next frame in. There may be none while the window is being resized
    /// or is hidden.
    pub(crate) fn next_frame(&mut self, size: [u32; 2]) -> Option<wgpu::SurfaceTexture> {
        let largest = self.device.limits().max_texture_dimension_2d;
        let [width, height] = size.map(|side| side.clamp(1, largest));
        if !self.is_configured || (self.config.width, self.config.height) != (width, height) {
            self.config.width = width;
            self.config.height = height;
            self.surface.configure(&self.device, &self.config);
        }
        let frame = self.surface.get_current_texture();
        self.is_configured = matches!(frame, CurrentSurfaceTexture::Success(_));
        match frame {
            CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => {
                Some(frame)
            }
            _ => None,
        }
    }
}
