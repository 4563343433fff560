//! Drawing: pixels holds the machine's picture, and egui paints it and the panels.

use std::sync::Arc;
use std::time::Duration;

use cyclescope_machine::Geometry;
use egui::{TextureId, Ui, ViewportId};
use egui_wgpu::{RendererOptions, ScreenDescriptor};
use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::window::Window;

use crate::canvas::Canvas;
use crate::error::WindowError;
use crate::platform::display_error;

pub(crate) struct Renderer {
    pixels: Pixels<'static>,
    painter: egui_wgpu::Renderer,
    input: egui_winit::State,
    screen: TextureId,
    size: PhysicalSize<u32>,
    canvas: Canvas,
}

impl Renderer {
    pub(crate) fn new(canvas: Canvas) -> Result<Self, WindowError> {
        let window = &canvas.surface;
        let size = canvas.fit();
        let surface =
            SurfaceTexture::new(size.width.max(1), size.height.max(1), Arc::clone(window));
        // The first frame gives the picture its size.
        let pixels = PixelsBuilder::new(1, 1, surface)
            // egui samples textures without gamma, and would darken an sRGB one.
            .texture_format(wgpu::TextureFormat::Rgba8Unorm)
            .build()
            .map_err(|_| WindowError::NoDriver)?;
        let options = RendererOptions { dithering: false, ..RendererOptions::default() };
        let mut painter =
            egui_wgpu::Renderer::new(pixels.device(), pixels.surface_texture_format(), options);
        let view = pixels.texture().create_view(&wgpu::TextureViewDescriptor::default());
        let screen =
            painter.register_native_texture(pixels.device(), &view, wgpu::FilterMode::Nearest);
        let context = egui::Context::default();
        crate::panels::set_style(&context);
        let scale = window.scale_factor() as f32;
        let largest = pixels.device().limits().max_texture_dimension_2d;
        let input = egui_winit::State::new(
            context,
            ViewportId::ROOT,
            window,
            Some(scale),
            None,
            Some(largest as usize),
        );
        Ok(Self { pixels, painter, input, screen, size, canvas })
    }

    pub(crate) fn request_redraw(&self) {
        self.canvas.frame.request_redraw();
    }

    pub(crate) fn window(&self) -> &Window {
        &self.canvas.frame
    }

    pub(crate) fn context(&self) -> &egui::Context {
        self.input.egui_ctx()
    }

    /// Whether the panels have yet to see a click or Esc, which may change whom the keys are for.
    pub(crate) fn may_move_focus(&self) -> bool {
        use egui::Event::{Key, PointerButton};
        let moves_focus = |event: &egui::Event| {
            matches!(
                event,
                PointerButton { .. } | Key { key: egui::Key::Escape, pressed: true, .. }
            )
        };
        self.input.egui_input().events.iter().any(moves_focus)
    }

    /// Passes an event to the panels.
    pub(crate) fn handle(&mut self, event: &WindowEvent) {
        if self.input.on_window_event(&self.canvas.surface, event).repaint {
            self.request_redraw();
        }
    }

    /// Draws a frame. `panels` gets the texture that holds `rgba`. Returns how soon they
    /// want another.
    pub(crate) fn draw(
        &mut self,
        geometry: Geometry,
        rgba: &[u8],
        mut panels: impl FnMut(&mut Ui, TextureId),
    ) -> Result<Duration, WindowError> {
        self.resize_picture(geometry)?;
        self.pixels.frame_mut().copy_from_slice(rgba);
        let context = self.input.egui_ctx().clone();
        let output = context
            .run_ui(self.input.take_egui_input(&self.canvas.surface), |ui| panels(ui, self.screen));
        self.input.handle_platform_output(&self.canvas.surface, output.platform_output);
        let delay = output.viewport_output.values().map(|viewport| viewport.repaint_delay).min();
        for (id, change) in &output.textures_delta.set {
            self.painter.update_texture(self.pixels.device(), self.pixels.queue(), *id, change);
        }
        let shapes = context.tessellate(output.shapes, output.pixels_per_point);
        self.paint(&shapes, output.pixels_per_point)?;
        for id in &output.textures_delta.free {
            self.painter.free_texture(id);
        }
        Ok(delay.unwrap_or(Duration::MAX))
    }

    fn resize_picture(&mut self, geometry: Geometry) -> Result<(), WindowError> {
        let width = geometry.width as u32;
        let height = geometry.height as u32;
        if (self.pixels.texture().width(), self.pixels.texture().height()) != (width, height) {
            self.pixels.resize_buffer(width, height).map_err(|_| WindowError::NoDriver)?;
            let view = self.pixels.texture().create_view(&wgpu::TextureViewDescriptor::default());
            let device = self.pixels.device();
            let filter = wgpu::FilterMode::Nearest;
            self.painter.update_egui_texture_from_wgpu_texture(device, &view, filter, self.screen);
        }
        Ok(())
    }

    fn paint(
        &mut self,
        shapes: &[egui::ClippedPrimitive],
        pixels_per_point: f32,
    ) -> Result<(), WindowError> {
        let size = self.canvas.fit();
        if size.width == 0 || size.height == 0 {
            return Ok(());
        }
        if std::mem::replace(&mut self.size, size) != size {
            self.pixels.resize_surface(size.width, size.height).map_err(display_error)?;
        }
        let target = ScreenDescriptor { size_in_pixels: size.into(), pixels_per_point };
        let painted = self.pixels.render_with(|encoder, view, gpu| {
            self.painter.update_buffers(&gpu.device, &gpu.queue, encoder, shapes, &target);
            let attachment = wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            };
            let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(attachment)],
                ..wgpu::RenderPassDescriptor::default()
            });
            self.painter.render(&mut pass.forget_lifetime(), shapes, &target);
            Ok(())
        });
        painted.map_err(display_error)
    }
}
