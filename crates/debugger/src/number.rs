//! A value in hexadecimal, as the debugger prints it.

pub(crate) fn hex(value: i128) -> String {
    let digits = if value.unsigned_abs() > 0xFF { 4 } else { 2 };
    format!("{}${:0digits$X}", if value < 0 { "-" } else { "" }, value.unsigned_abs())
}
