//! The page that `--html` writes.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_mentions};

const MARKUP: &str = "</script><b>bold</b>";

/// R costs 10 and 21 in turn. Slow costs 9 + 5n, for n from 256 down to 1.
fn page() -> (Scratch, String) {
    let scratch = Scratch::with_source(&format!(
        " org $3000 / orcc #$50 / clr Count\nLoop clra / bsr R / inca / bsr R / bsr Slow / dec Count / bne Loop\nDone bra Done\nR tsta / beq out / mul\nout rts ; {MARKUP}\nSlow ldb <Count\nl decb / bne l / rts\nUnused rts\nCount equ $40"
    ));
    scratch
        .succeed(&format!("profile t.asm --frames 20 --region {MARKUP}=R..out --html page.html"));
    let page = String::from_utf8(scratch.read("page.html")).unwrap();
    (scratch, page)
}

#[test]
fn the_page_holds_bounded_histograms_and_needs_no_other_file() {
    let (_, page) = page();
    assert!(!page.contains("<b>") && !page.contains("http:") && !page.contains("https:"));
    let data = page.split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next();
    let data: Value = serde_json::from_str(data.unwrap()).unwrap();
    let histogram = |name: &str| {
        let mut rows = data["profile"]["routines"].as_array().unwrap().iter();
        &data["histograms"][rows.position(|row| row["name"] == name).unwrap()]
    };
    assert_eq!(histogram("R"), &json!([1, [[10, 256], [21, 256]]]));
    let bar =
        |least: u64| [least, (1..=256).filter(|n| (9 + 5 * n) / 32 == least / 32).count() as u64];
    assert_eq!(histogram("Slow"), &json!([32, Vec::from_iter((0..=1289).step_by(32).map(bar))]));
}

#[test]
fn the_pages_worst_fields_leave_the_start_up_out() {
    let scratch = Scratch::with_source(
        " org $3000 / orcc #$50 / ldx #5000\nClear leax -1,x / bne Clear / lda #$35 / sta $FF03\nLoop lda $FF02 / sync / mul / bra Loop",
    );
    scratch.succeed("profile t.asm --frames 30 --html page.html");
    let page = String::from_utf8(scratch.read("page.html")).unwrap();
    let data = page.split(r#"type="application/json">"#).nth(1).unwrap().split("</script>").next();
    let data: Value = serde_json::from_str(data.unwrap()).unwrap();
    // The first loop takes 40,000 cycles, which is into the third field.
    assert_eq!(data["start_up_fields"], 3);
    assert_eq!(data["profile"]["worst_fields"][0]["busy"], 14_934);
    assert!(data["worst_after_start_up"][0]["busy"].as_u64().unwrap() < 100);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_draws_the_page_and_sorts_its_table() {
    let (scratch, page) = page();
    let clicks = r##"<script>
        document.body.dataset.linked = [...document.querySelectorAll("#table a")].filter((link) => link.textContent == "Slow").map((link) => (link.click(), document.querySelector(".linked").lastChild.textContent));
        document.querySelectorAll("#table th")[1].click();
        [...document.querySelectorAll("#table td")].find((cell) => cell.textContent == "R").click();
        document.body.dataset.calls = [...document.querySelectorAll("#table td:nth-child(2)")].map((cell) => cell.textContent);
        [...document.querySelectorAll("#flame div")].find((bar) => bar.textContent == "R").click();
        document.body.dataset.zoomed = [...document.querySelectorAll("#flame div")].map((bar) => bar.textContent);
        document.body.dataset.fits = [...document.querySelectorAll(".scroll, html")].every((part) => part.scrollWidth <= part.clientWidth);
        byId("search").value = "sLOW";
        byId("search").dispatchEvent(new Event("input"));
        document.body.dataset.found = [document.querySelectorAll("#table tbody tr:not([hidden])").length, document.querySelectorAll("#found a").length];
    </script></body>"##;
    scratch.write("clicked.html", page.replace("</body>", clicks));
    let mut browser = Command::new("chromium");
    browser.args("--headless --window-size=1280,800 --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
    // Chromium does not start as root with its sandbox on.
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        browser.arg("--no-sandbox");
    }
    browser.arg(format!("--user-data-dir={}", scratch.path("browser").display()));
    let drawn =
        String::from_utf8(browser.arg(scratch.path("clicked.html")).output().unwrap().stdout)
            .unwrap();
    assert_mentions(
        &drawn,
        &[
            r#"data-calls="512,512,256,0""#,
            r#"data-zoomed="all,(top level),R""#,
            r#"data-linked="Slow ldb &lt;Count""#,
            r#"data-fits="true""#,
            r#"data-found="1,2""#,
            ">[&lt;/script&gt;&lt;b&gt;bold&lt;/b&gt;]</a>",
            "<title>21 cycles: 256 calls</title>",
            "<title>field 19: busy 0, slack 14,934, idle 0</title>",
            "<td>never</td>",
            "data:image/png;base64,iVBOR",
        ],
    );
    assert!(!drawn.contains("<b>"));
}
