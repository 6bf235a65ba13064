//! The record that lets a reader repeat a study.

use garimpo_learn::eval::findings::Findings;
use serde_json::Value;

use crate::{Document, settings_line};

pub fn write(document: &mut Document, runs: &[Findings]) {
    document.heading("Settings");
    document.paragraph(format!(
        "Garimpo {}. A learner's options that are not shown have that version's defaults.",
        env!("CARGO_PKG_VERSION")
    ));
    for run in runs {
        let mut lines =
            Vec::from_iter((!run.name.is_empty()).then(|| format!("run: {}", run.name)));
        lines.push(format!("data: {}", run.data.names.join(", ")));
        lines.push(format!("digest: {}", run.data.digest));
        lines.push(settings_line(&run.settings, &["lineup"]));
        for task in items(&run.settings["lineup"]) {
            for team in items(&task["features"]) {
                let task = task["task"].as_str().unwrap_or_default();
                lines.push(format!("{task} features: {}", settings_line(team, &["learners"])));
                let learners =
                    items(&team["learners"]).map(|learner| settings_line(learner, &["seed"]));
                lines.extend(learners.map(|learner| format!("  {learner}")));
            }
        }
        document.code(&lines.join("\n"));
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
