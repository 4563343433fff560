//! `--gif` and `--wav`, read back by their formats' own decoders.

use crate::support::Scratch;

#[test]
fn a_gif_lasts_as_long_as_the_run_and_ends_on_its_screenshot() {
    let scratch = Scratch::new();
    let last = scratch.screenshot("meteors --frames 299 --gif play.gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let file = scratch.read("play.gif");
    let (mut pixels, mut delays) = (vec![0; 320 * 240], Vec::new());
    for frame in options.read_info(&file[..]).unwrap() {
        let frame = frame.unwrap();
        for (pixel, &[red, green, blue, alpha]) in pixels.iter_mut().zip(frame.buffer.as_chunks().0)
        {
            *pixel = if alpha == 0 { *pixel } else { u32::from_be_bytes([0, red, green, blue]) };
        }
        delays.push(frame.delay);
    }
    // 299 fields at 59.92 a second.
    assert!(
        (498..=500).contains(&delays.iter().sum::<u16>()) && delays.iter().all(|&delay| delay >= 2)
    );
    assert!(pixels == last.pixels || pixels == scratch.screenshot("meteors --frames 298").pixels);
    assert!(delays.len() > 100);
}

#[test]
fn a_wav_has_the_programs_pitch_and_length() {
    // Half a period is 2 + 5 + 2 + 5 * 87 + 3 = 447 cycles, at 894,886 a second: 1001 Hz.
    let scratch = Scratch::with_source(
        " org $3000 / orcc #$50 / lda #$3C / sta $FF23 / clra\nLoop eora #$FC / sta $FF20 / ldb #87\nWait decb / bne Wait / bra Loop",
    );
    scratch.succeed("run t.asm --headless --frames 600 --wav tone.wav");
    let reader = hound::WavReader::open(scratch.path("tone.wav")).unwrap();
    let rate = f64::from(reader.spec().sample_rate);
    let samples = Vec::from_iter(reader.into_samples::<i16>().map(Result::unwrap));
    let seconds = samples.len() as f64 / rate;
    assert!((seconds - 600.0 / 59.923).abs() < 0.001, "{seconds}");
    let settled = &samples[4800..];
    let rises = settled.windows(2).filter(|pair| pair[0] < 0 && pair[1] >= 0).count();
    assert!((rises as f64 / (settled.len() as f64 / rate) - 1001.0).abs() < 0.5, "{rises}");
}
