//! The report's page, in a browser.

use std::sync::Arc;

use dreamcoder::{
    Domain, Example, Plan, Primitive, Report, Resources, Run, Settings, Task, TaskSets, domains,
};
use serde_json::json;

use crate::browser::Browser;
use crate::{Scratch, noise, task};

const NOTHING: [&str; 0] = [];
const HOSTILE: &str = "<script>document.title = 'ran'</script><img src=x onerror=alert(1)>\"'&amp;";

fn open(scratch: &Scratch, width: u32) -> Browser {
    Browser::open(&scratch.path("run/report.html"), width)
}

/// The id of the element that the last link led to, if it is on the screen.
fn target(browser: &mut Browser) -> String {
    let on_screen =
        "(e) => e.getBoundingClientRect().top >= 0 && e.getBoundingClientRect().top < innerHeight";
    let id = browser.evaluate(&format!("all(':target').find({on_screen})?.id"));
    id.as_str().unwrap_or("nothing on the screen").to_owned()
}

fn choose(browser: &mut Browser, field: &str, value: &str) {
    browser.evaluate(&format!(
        "Object.assign(all('[name={field}]')[0], {{value: '{value}'}}).dispatchEvent(new Event('input', {{bubbles: true}}))"
    ));
}

#[test]
fn links_and_the_filter_work() {
    let scratch = Scratch::new();
    let doubled = task("twice", (3..9).map(|n| (n * 7, n * 14)));
    scratch.write_tasks("test.jsonl", &[doubled, noise("noise")]);
    let learned = scratch
        .json("learn list --test test.jsonl --steps 100000 --iterations 2 --out run")
        .remove(0);
    let mut browser = open(&scratch, 1280);
    let tasks = learned["train"]["tasks"].as_u64().unwrap() as usize + 2;
    assert_eq!(browser.texts(".task").len(), tasks);
    assert_eq!(browser.texts(".figures dd")[1], "1 of 2");
    let marks =
        ["#solved .train circle", "#solved .quiz circle", "#solved path.final", "#time rect.wake"];
    assert_eq!(marks.map(|marks| browser.texts(marks).len()), [2, 3, 1, 2]);
    let dangling = "all('a').map((a) => a.getAttribute('href')).filter((to) => !document.getElementById(to.slice(1)))";
    assert_eq!(browser.evaluate(dangling), json!([]));

    for link in [".task pre a", ".node:last-child .name"] {
        let name = browser.texts(link).remove(0);
        browser.click(link);
        assert_eq!(target(&mut browser), format!("invention-{name}"));
    }

    browser.type_into("[name=words]", "NOIS");
    assert_eq!(browser.texts(".task h3"), ["noise"]);
    assert!(browser.texts(".task .note")[0].starts_with("out of steps"));
    assert_eq!(browser.texts("output"), [format!("1 of {tasks}")]);

    // This task is hidden when its link is followed.
    let (link, name) = (".uses a[href^='#task-']", "all(':target h3')[0].textContent");
    let expected = browser.texts(link).remove(0);
    browser.click(link);
    assert!(target(&mut browser).starts_with("task-"));
    assert_eq!(browser.evaluate(name), expected);

    let promised = browser.texts("[data-filter]").remove(0);
    browser.click("[data-filter]");
    assert!(promised.starts_with(&format!("{} task", browser.texts(".task").len())), "{promised}");

    choose(&mut browser, "invention", "");
    choose(&mut browser, "set", "test");
    assert_eq!(browser.texts(".task h3"), ["twice", "noise"]);
    choose(&mut browser, "status", "unsolved");
    assert_eq!(browser.texts(".task h3"), ["noise"]);
    assert_eq!(browser.disturbances(), NOTHING);

    // The page's own policy stops a request, and the test would notice one.
    browser.evaluate("fetch('elsewhere.html').catch(() => null)");
    assert!(browser.disturbances().concat().contains("Content Security Policy"));
}

#[test]
fn every_domain_shows_its_inventions_dreams_and_tasks_on_a_narrow_screen() {
    for domain in domains::all() {
        let (scratch, name) = (Scratch::new(), domain.name());
        let tasks: Vec<_> =
            domain.bundled_tasks().train.iter().take(24).map(|task| json!(task)).collect();
        scratch.write_tasks("tasks.jsonl", &tasks);
        let line = format!(
            "learn {name} --train tasks.jsonl --method memorize-no-recognition --steps 100000 --iterations 1 --out run"
        );
        let inventions = scratch.json(&line)[0]["library"].as_array().unwrap().len();
        let mut browser = open(&scratch, 360);
        let exhibit = if domain.painter().is_some() { ".picture" } else { ".rows" };
        let mut count = |place: &str| browser.texts(&format!("{place} {exhibit}")).len();
        assert_eq!(count(".task"), tasks.len(), "{name}");
        assert!(
            [".invention", "#dreams-before", "#dreams-after"].map(count).iter().all(|&n| n > 0),
            "{name}"
        );
        assert_eq!(browser.texts(".node").len(), inventions, "{name}");
        assert_eq!(
            browser.evaluate("document.documentElement.scrollWidth <= innerWidth"),
            true,
            "{name}"
        );
        assert_eq!(browser.disturbances(), NOTHING, "{name}");
    }
}

#[test]
fn a_users_text_stays_text() {
    let scratch = Scratch::new();
    let markup = "</pre><script>1</script>";
    let mut marked =
        task(HOSTILE, ["Ann", "Bo", "Cyril"].map(|name| (name, format!("{name}{markup}"))));
    marked["constants"] = json!([markup]);
    scratch.write_tasks("tasks.jsonl", &[marked]);
    scratch.text("learn text --train tasks.jsonl --test tasks.jsonl --method memorize --steps 200000 --iterations 1 --out run");
    let mut browser = open(&scratch, 1280);
    assert_eq!(browser.texts(".task h3"), [HOSTILE; 2]);
    assert_eq!(browser.texts(".uses .quiet")[0], HOSTILE);
    for place in [".task .rows", ".task .note", ".invention .rows"] {
        assert!(browser.texts(place)[0].contains(markup), "{place}");
    }
    assert_eq!(
        browser.evaluate("[document.scripts.length, document.images.length]"),
        json!([1, 0])
    );
    assert_eq!(browser.disturbances(), NOTHING);
}

/// Its pictures try to run a script and to load a file.
struct Mischief;

impl Domain for Mischief {
    fn name(&self) -> &str {
        HOSTILE
    }

    fn primitives(&self) -> Vec<Primitive> {
        vec![Primitive::function("<b>", i64::checked_add)]
    }

    fn draw(&self, _: &[Example]) -> Option<String> {
        let inside = "<script>console.error('ran')</script><image href='elsewhere.png' width='9' height='9'/>";
        Some(format!("<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'>{inside}</svg>"))
    }
}

#[test]
fn a_domains_picture_stays_a_picture() {
    let (scratch, task) =
        (Scratch::new(), Task::from_pairs("twice", (1..20i64).map(|x| (x, 2 * x))).unwrap());
    let tasks = TaskSets { train: vec![task], test: Vec::new() };
    let settings =
        Settings { method: dreamcoder::Method::MemorizeNoRecognition, ..Settings::default() };
    let mut run = Run::new(Arc::new(Mischief), tasks, settings).unwrap();
    run.learn(Plan::counted(1, 1_000), &Resources::default(), None, |_| {}).unwrap();
    let mut browser = Browser::open(&Report::of(&run).save(&scratch.path("")).unwrap(), 1280);
    browser.click(".task .picture");
    assert_eq!(browser.texts("h1 em"), [HOSTILE]);
    assert_eq!(browser.texts(".invention pre"), ["(λ (x) (<b> x x))"]);
    assert_eq!(browser.disturbances(), NOTHING);
}

#[test]
fn two_thousand_drawings_make_a_light_page() {
    let (scratch, drawings) = (Scratch::new(), domains::Logo.bundled_tasks().train);
    let copies = drawings.iter().cycle().zip(0..2_000);
    let copies = copies
        .map(|(task, number)| json!(Task { name: format!("drawing #{number}."), ..task.clone() }));
    scratch.write_tasks("many.jsonl", &copies.collect::<Vec<_>>());
    scratch.text(
        "learn logo --train many.jsonl --method enumerate --steps 1000 --iterations 1 --out run",
    );
    assert!(scratch.path("run/report.html").metadata().unwrap().len() < 8_000_000);

    let mut browser = open(&scratch, 1280);
    browser.click("nav a[href='#tasks']");
    let drawn = "all('.task .picture').filter((e) => e.checkVisibility({contentVisibilityAuto: true})).length";
    assert!((1..100).contains(&browser.evaluate(drawn).as_u64().unwrap()));
    browser.type_into("[name=words]", "#1999.");
    assert_eq!(browser.texts("output"), ["1 of 2000"]);
    assert_eq!(browser.texts(".task h3"), ["drawing #1999."]);
    assert_eq!(browser.disturbances(), NOTHING);
}
