//! How long sources of several lengths take to assemble, in both dialects.

use std::hint::black_box;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use cyclescope_assembler::{Dialect, Loader, Options, assemble};

const LINES_PER_ROUTINE: usize = 20;
const RUNS: usize = 21;

struct NoFiles;

impl Loader for NoFiles {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
}

/// Routines with forward references, a macro call and a condition, which both dialects accept.
fn source(lines: usize) -> String {
    let mut source = String::from("store macro\n ldd #\\1\n std ,x++\n endm\n setdp 0\n");
    for n in 0..lines / LINES_PER_ROUTINE {
        // More than 64K of code has to share addresses, as the banks of a cartridge do.
        let origin = if n % 1000 == 0 { "org $1000" } else { "" };
        source += &format!(
            "        {origin}
* Routine {n} copies a table to the screen.
Draw{n} pshs  a,b,x,y,u
        leau  Table{n},pcr      ; a forward reference
        ldx   #$0400+Width{n}*2
        ldb   Count{n}
Loop{n} lda   ,u+
        sta   Width{n},x
        leax  32,x
        decb
        bne   Loop{n}
        store $6060
        if    {n}&1
        lbsr  Draw{n}
        endif
        puls  a,b,x,y,u,pc
Table{n} fcb  1,2,%101,'A,Table{n}-Draw{n}
        fcc   \"HELLO\"
Width{n} equ  {n}&31
Count{n} equ  $40
"
        );
    }
    source
}

fn median_time(source: &str, dialect: Dialect) -> Duration {
    let options = Options { dialect, ..Options::default() };
    let mut times = [(); RUNS].map(|()| {
        let start = Instant::now();
        let result = assemble(Path::new("bench.asm"), source.as_bytes(), &options, &NoFiles);
        drop(black_box(result).unwrap_or_else(|errors| panic!("{errors}")));
        start.elapsed()
    });
    times.sort();
    times[RUNS / 2]
}

fn main() {
    println!("{:>8} {:>12} {:>12}   median of {RUNS} runs", "lines", "lwasm", "asm6809");
    for lines in [600, 5_000, 20_000, 80_000] {
        let source = source(lines);
        let [lwasm, asm6809] =
            [Dialect::Lwasm, Dialect::Asm6809].map(|dialect| median_time(&source, dialect));
        println!("{lines:>8} {lwasm:>12.2?} {asm6809:>12.2?}");
    }
}
