//! Headless Chromium, driven by its DevTools protocol over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

const NAMES: [&str; 3] = ["chromium", "chromium-browser", "google-chrome"];
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage";

pub struct Browser {
    process: Child,
    messages: BufReader<ChildStdout>,
    calls: u64,
    session: Option<Json>,
    events: Vec<Json>,
    _profile: TempDir,
}

impl Browser {
    /// A window of this width that has loaded `page`.
    pub fn open(page: &Path, width: u32) -> Self {
        let profile = tempfile::tempdir().unwrap();
        let is_root = profile.path().metadata().unwrap().uid() == 0;
        // Chromium reads from descriptor 3 and writes to 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#])
            .arg(executable())
            .args(FLAGS.split_whitespace().chain(is_root.then_some("--no-sandbox")))
            .arg("--host-resolver-rules=MAP * ~NOTFOUND")
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let messages = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            messages,
            calls: 0,
            session: None,
            events: Vec::new(),
            _profile: profile,
        };

        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        let screen =
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        browser.call("Emulation.setDeviceMetricsOverride", screen);
        browser.events.clear();
        let navigation =
            browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        assert!(navigation["errorText"].is_null(), "{navigation}");
        while !browser.events.iter().any(|event| event["method"] == "Page.loadEventFired") {
            let event = browser.receive();
            browser.events.push(event);
        }
        browser
    }

    /// The value of a JavaScript `expression`, once the page has been drawn. In it, `all(selector)`
    /// gives the matching elements that are not hidden.
    pub fn evaluate(&mut self, expression: &str) -> Json {
        let expression = format!(
            "(async () => {{
                for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
                const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility());
                return {expression};
            }})()"
        );
        let request =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each element that matches `selector` and is not hidden.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(
            self.evaluate(&format!("all({selector:?}).map((e) => e.textContent)")),
        )
        .unwrap()
    }

    /// Clicks the first match of `selector` with the mouse.
    pub fn click(&mut self, selector: &str) {
        let element = format!("all({selector:?})[0]");
        self.evaluate(&format!("{element}.scrollIntoView({{block: 'center', inline: 'center'}})"));
        let area = self.evaluate(&format!("{element}.getClientRects()[0].toJSON()"));
        let middle = |start: &str, size: &str| {
            area[start].as_f64().unwrap() + area[size].as_f64().unwrap() / 2.0
        };
        let (x, y) = (middle("x", "width"), middle("y", "height"));
        for kind in ["mousePressed", "mouseReleased"] {
            let event = json!({"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    /// Types `text` into the field that matches `selector`.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.click(selector);
        self.call("Input.insertText", json!({"text": text}));
    }

    /// All that the page has logged, thrown, asked for or fetched, other than itself and its inline data.
    pub fn disturbances(&mut self) -> Vec<String> {
        self.evaluate("null");
        let is_disturbance = |event: &&Json| match event["method"].as_str().unwrap_or_default() {
            "Log.entryAdded" | "Runtime.consoleAPICalled" | "Runtime.exceptionThrown" => true,
            "Network.requestWillBeSent" => {
                let url = event["params"]["request"]["url"].as_str().unwrap();
                let is_page = url.starts_with("file:") && url.ends_with("/report.html");
                !is_page && !url.starts_with("data:")
            }
            _ => false,
        };
        self.events.iter().filter(is_disturbance).map(Json::to_string).collect()
    }

    fn call(&mut self, method: &str, parameters: Json) -> Json {
        self.calls += 1;
        let mut message = json!({"id": self.calls, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            message["sessionId"] = session.clone();
        }
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").expect("Chromium has quit");
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    fn receive(&mut self) -> Json {
        let mut bytes = Vec::new();
        self.messages.read_until(0, &mut bytes).unwrap();
        assert_eq!(bytes.pop(), Some(0), "Chromium has quit");
        let message: Json = serde_json::from_slice(&bytes).unwrap();
        // Either would leave a call unanswered for ever.
        let blockers = ["Page.javascriptDialogOpening", "Inspector.targetCrashed"];
        assert!(blockers.iter().all(|&blocker| message["method"] != blocker), "{message}");
        message
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits when its pipe is closed, and waiting closes that.
        let _ = self.process.wait();
    }
}

fn executable() -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let on_path = |name| {
        std::env::split_paths(&path).map(|folder| folder.join(name)).find(|file| file.is_file())
    };
    let chosen = std::env::var_os("CHROMIUM").map(PathBuf::from);
    chosen.or_else(|| NAMES.into_iter().find_map(on_path)).expect(
        "the report is tested in a browser: install Chromium, or set CHROMIUM to its executable",
    )
}
