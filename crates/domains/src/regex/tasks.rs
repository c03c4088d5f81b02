//! The bundled regex tasks: made-up columns, from a fixed seed. Every third is held out.

use dreamcoder_language::task::{generated, hold_out};
use dreamcoder_language::{Random, TaskSets, random};
use rand::RngExt;

/// In a column's shape, `d`, `u` and `l` are a digit, a capital and a small letter. `N` is a number
/// of up to four digits, `W` a word, and `~` a minus sign or nothing. The rest stands for itself.
const COLUMNS: [(&str, &str); 45] = [
    ("years", "20dd"),
    ("counts", "N"),
    ("prices", "$d.d0"),
    ("airports", "uuu"),
    ("phones", "(ddd) ddd-dddd"),
    ("amounts", "$N.dd"),
    ("shares", "dd%"),
    ("names", "W"),
    ("times", "dd:dd"),
    ("states", "uu"),
    ("rates", "0.ddd"),
    ("plates", "uuu-dddd"),
    ("changes", "~N.d"),
    ("dates", "19dd-dd-dd"),
    ("people", "W W"),
    ("rooms", "uddd"),
    ("orders", "ORD-ddddd"),
    ("growth", "~d.dd%"),
    ("versions", "vd.N"),
    ("ranges", "N-N"),
    ("extensions", "ddd-dddd"),
    ("postcodes", "ddddd"),
    ("weights", "N kg"),
    ("places", "W, uu"),
    ("seats", "Nu"),
    ("fees", "$N"),
    ("days", "dd/dd/20dd"),
    ("latitudes", "~dd.dddd"),
    ("tags", "ll_N"),
    ("serials", "uuddddddd"),
    ("thousands", "N,ddd"),
    ("quarters", "Qd 20dd"),
    ("salaries", "$dd,d00"),
    ("initials", "u. W"),
    ("scores", "N:N"),
    ("offices", "ddd-ddd-dddd"),
    ("balances", "~N.dd"),
    ("samples", "S_uN"),
    ("flights", "uuN"),
    ("ratios", "N.N"),
    ("pairs", "(N, N)"),
    ("stamps", "dd:dd:dd"),
    ("users", "lllN"),
    ("doses", "N.d mg"),
    ("cities", "W (uu)"),
];

pub fn generate() -> TaskSets {
    let random = &mut random(0, &[]);
    let tasks = COLUMNS.map(|(name, shape)| {
        generated(name, super::FRAGMENT, [5, 5], || {
            let cell: String = shape.chars().map(|symbol| draw(symbol, random)).collect();
            (Vec::new(), cell.into())
        })
    });
    hold_out(3, tasks)
}

fn draw(symbol: char, random: &mut Random) -> String {
    match symbol {
        'd' => random.random_range('0'..='9').into(),
        'u' => random.random_range('A'..='Z').into(),
        'l' => random.random_range('a'..='z').into(),
        'N' => (0..random.random_range(1..5)).map(|_| draw('d', random)).collect(),
        'W' => (0..random.random_range(3..8))
            .map(|place| draw(if place == 0 { 'u' } else { 'l' }, random))
            .collect(),
        '~' => if random.random() { "-" } else { "" }.into(),
        other => other.into(),
    }
}
