//! The tables of Figure 7, in Markdown, each with a column for each domain.

use super::{DOMAINS, METHODS, Record};

/// The methods that differ only in how they compress and dream, so that their libraries compare.
const COMPRESSING: [&str; 5] = ["full", "no-library", "no-recognition", "ec", "ec2"];

pub fn print(records: &[Record]) {
    let runs = |domain: &str, methods: &[&str]| -> Vec<&Record> {
        records
            .iter()
            .filter(|run| run.domain == domain && methods.contains(&&*run.method))
            .collect()
    };
    heading("Median score");
    for method in METHODS {
        row(method, |domain| median(runs(domain, &[method]).iter().map(|run| run.score)), 3);
    }
    heading("Median milliseconds to a solution");
    for method in METHODS {
        let times = |domain| runs(domain, &[method]).into_iter().flat_map(|run| &run.solve_times);
        row(method, |domain| median(times(domain).map(|seconds| 1e3 * seconds)), 1);
    }
    heading("Correlation with the score");
    let correlate = |name, measure: fn(&Record) -> usize| {
        let point = |run: &Record| [measure(run) as f64, run.score];
        row(name, |domain| correlation(runs(domain, &COMPRESSING).into_iter().map(point)), 2);
    };
    correlate("layers", |run| run.depth);
    correlate("inventions", |run| run.inventions);
}

fn heading(title: &str) {
    println!("\n  | {title} | {} |", DOMAINS.join(" | "));
}

fn row(name: &str, value: impl Fn(&'static str) -> Option<f64>, digits: usize) {
    let cell = |domain| value(domain).map_or(String::new(), |value| format!("{value:.digits$}"));
    println!("  | {name} | {} |", DOMAINS.map(cell).join(" | "));
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

/// Pearson's r, unless one coordinate is the same for all `points`.
fn correlation(points: impl Iterator<Item = [f64; 2]>) -> Option<f64> {
    let points: Vec<_> = points.collect();
    let mean = [0, 1].map(|axis| points.iter().map(|p| p[axis]).sum::<f64>() / points.len() as f64);
    let moment = |a: usize, b: usize| -> f64 {
        points.iter().map(|p| (p[a] - mean[a]) * (p[b] - mean[b])).sum()
    };
    Some(moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()).filter(|r| r.is_finite())
}
