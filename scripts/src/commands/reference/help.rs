//! What the editor's help (F1) says of the public classes, as `tests/fixtures/help.gd` reports it.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::{addon, files, layout};

const PROJECT: &str = "config_version=5\n[autoload]\nHelp=\"res://hidden/help.gd\"\n";

#[derive(Deserialize)]
pub struct Help {
    /// The addon's classes, sorted by name.
    pub classes: Vec<Class>,
    /// The classes and built-in types that Godot's own manual has a page for.
    pub engine_types: BTreeSet<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Class {
    pub name: String,
    pub base: String,
    /// The description in BBCode, whose first line is the summary.
    pub description: String,
    pub properties: Vec<Member>,
    pub methods: Vec<Member>,
    pub signals: Vec<Member>,
    pub constants: Vec<Member>,
}

/// A property, method, signal, constant or argument.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Member {
    pub name: String,
    /// The description in BBCode.
    pub description: String,
    /// The member's type, or a method's return type.
    #[serde(rename = "type")]
    pub type_name: String,
    /// The default as GDScript source, or a constant's value.
    pub default: Option<String>,
    pub arguments: Vec<Member>,
    pub is_read_only: bool,
    pub is_static: bool,
    pub is_virtual: bool,
}

impl Help {
    /// Reads the help by opening a project with the built addon in a headless editor.
    pub fn read(godot: &Godot, library: &Path) -> Result<Self> {
        let project = layout::output("reference");
        files::reset(&project)?;
        addon::copy_into(&project, library)?;
        files::replace(&project.join("project.godot"), PROJECT.as_bytes())?;
        // With no client, the language server logs an error for each script that it finds.
        files::replace(&project.join("hidden/.gdignore"), b"")?;
        for folder in ["editor", "presets"] {
            files::replace(&layout::addon(&project).join(folder).join(".gdignore"), b"")?;
        }
        fs::copy(layout::test_project().join("fixtures/help.gd"), project.join("hidden/help.gd"))?;
        let open = || -> Result<Self> {
            let mut editor = godot.command(&project, &Display::Headless);
            editor.arg("--editor");
            engine_log::run(editor, LogRules::quiet(120))?;
            let report = fs::read(project.join("help.json")).context("the editor wrote no help")?;
            Ok(serde_json::from_slice(&report)?)
        };
        let mut help = open()?;
        // An editor that has to build its cache of help leaves out extensions' until its next start.
        if help.classes.iter().all(|class| class.description.trim().is_empty()) {
            help = open()?;
        }
        ensure!(!help.classes.is_empty(), "the editor has none of the addon's classes");
        help.classes.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(help)
    }

    pub fn class(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    /// Returns the names of the classes and members that have no description.
    pub fn undescribed(&self) -> Vec<String> {
        let mut names = Vec::new();
        for class in &self.classes {
            names.extend(class.description.trim().is_empty().then(|| class.name.clone()));
            let undescribed = class.members().filter(|member| member.description.trim().is_empty());
            names.extend(undescribed.map(|member| format!("{}.{}", class.name, member.name)));
        }
        names
    }
}

impl Class {
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        [&self.properties, &self.methods, &self.signals, &self.constants].into_iter().flatten()
    }
}

#[cfg(test)]
impl Help {
    /// Returns help for two classes, with one of each kind of member.
    pub fn sample() -> Self {
        let sample = serde_json::json!({
            "engine_types": ["Array", "Camera3D", "Node3D", "int"],
            "classes": [
                {"name": "Drill", "base": "Pick", "description": "\n"},
                {
                    "name": "Pick",
                    "base": "Node3D",
                    "description": "Breaks rock.\nSee [method swing].",
                    "properties": [
                        {"name": "wear", "type": "int", "is_read_only": true},
                        {"name": "spares", "type": "Array[Pick]", "default": "[]",
                            "description": "One.[br][br][code]a | b[/code]"},
                    ],
                    "methods": [
                        {"name": "swing", "type": "Error", "is_static": true, "description": "Hits.",
                            "arguments": [{"name": "times", "type": "int", "default": "1"}]},
                    ],
                    "signals": [{"name": "broke", "type": "void", "description": " "}],
                    "constants": [{"name": "REACH", "default": "3", "description": "Cells."}],
                },
            ],
        });
        serde_json::from_value(sample).unwrap()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn blank_descriptions_are_named() {
        assert_eq!(super::Help::sample().undescribed(), ["Drill", "Pick.wear", "Pick.broke"]);
    }
}
