//! The layout of the reference: an index, and a page for each class.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::bbcode::Scope;
use super::help::{Help, Member};

/// The text of each file, by its name.
pub type Pages = BTreeMap<String, String>;

const NOTICE: &str = "<!-- `cargo xtask reference` writes this from the doc comments. -->";

pub fn render(help: &Help) -> Result<Pages> {
    let mut pages = Pages::new();
    let mut index = Vec::new();
    for class in &help.classes {
        let scope = Scope { help, class };
        let name = &class.name;
        let page = class_page(scope).with_context(|| format!("in the help of {name}"))?;
        pages.insert(format!("{name}.md"), page);
        let summary = scope.markdown(class.description.lines().next().unwrap_or_default())?;
        index.push(row(&[type_of(scope, name), type_of(scope, &class.base), summary]));
    }
    let blocks = [
        "# Classes".into(),
        "The editor's help (F1) has the same text.".into(),
        table(&["Class", "Inherits", "About"], &index),
    ];
    pages.insert("README.md".into(), page(&blocks));
    Ok(pages)
}

fn class_page(scope: Scope) -> Result<String> {
    let class = scope.class;
    let mut blocks = vec![
        format!("# {}", class.name),
        format!("Inherits {}. [All classes](README.md).", type_of(scope, &class.base)),
        scope.markdown(&class.description)?,
    ];
    if !class.properties.is_empty() {
        let rows = render_each(&class.properties, |member| property(scope, member))?;
        blocks
            .extend(["## Properties".into(), table(&["Name", "Type", "Default", "About"], &rows)]);
    }
    for (title, members, returns) in
        [("## Methods", &class.methods, true), ("## Signals", &class.signals, false)]
    {
        blocks.extend((!members.is_empty()).then(|| title.into()));
        // The engine lists members in link order, which is not stable.
        let mut sections = render_each(members, |member| callable(scope, member, returns))?;
        sections.sort();
        blocks.extend(sections);
    }
    if !class.constants.is_empty() {
        let rows = render_each(&class.constants, |member| constant(scope, member))?;
        blocks.extend(["## Constants".into(), table(&["Name", "Value", "About"], &rows)]);
    }
    Ok(page(&blocks))
}

fn render_each(
    members: &[Member],
    write: impl Fn(&Member) -> Result<String>,
) -> Result<Vec<String>> {
    members.iter().map(|member| write(member).with_context(|| member.name.clone())).collect()
}

fn property(scope: Scope, member: &Member) -> Result<String> {
    let default = if member.is_read_only { "read-only".into() } else { default_of(member) };
    Ok(row(&[
        anchored(member),
        type_of(scope, &member.type_name),
        default,
        scope.markdown(&member.description)?,
    ]))
}

fn constant(scope: Scope, member: &Member) -> Result<String> {
    Ok(row(&[anchored(member), default_of(member), scope.markdown(&member.description)?]))
}

fn callable(scope: Scope, member: &Member, returns: bool) -> Result<String> {
    let arguments = member.arguments.iter().map(|argument| {
        let default =
            argument.default.as_ref().map_or(String::new(), |value| format!(" = {value}"));
        format!("{}: {}{default}", argument.name, argument.type_name)
    });
    let name = &member.name;
    let arguments = Vec::from_iter(arguments).join(", ");
    let qualifier = match (member.is_static, member.is_virtual) {
        (true, _) => "static ",
        (_, true) => "virtual ",
        _ => "",
    };
    let result = returns.then(|| format!(" -> {}", type_of(scope, &member.type_name)));
    let signature = format!("{qualifier}`{name}({arguments})`{}", result.unwrap_or_default());
    Ok(format!("### `{name}`\n\n{signature}\n\n{}", scope.markdown(&member.description)?))
}

fn type_of(scope: Scope, name: &str) -> String {
    match name.strip_prefix("Array[").and_then(|rest| rest.strip_suffix(']')) {
        // The engine's help names no element type that is not a class.
        Some("") => type_of(scope, "Array"),
        Some(element) => format!("Array of {}", type_of(scope, element)),
        None if ["bool", "int", "float"].contains(&name) => name.into(),
        None => scope.type_link(name).unwrap_or(name.into()),
    }
}

fn default_of(member: &Member) -> String {
    member.default.as_ref().map_or(String::new(), |value| format!("`{value}`"))
}

/// Returns a member's name with an HTML anchor, so that links can reach its table row.
fn anchored(member: &Member) -> String {
    format!("<a id=\"{}\"></a>`{}`", member.name.to_lowercase(), member.name)
}

fn row(cells: &[impl AsRef<str>]) -> String {
    let cells = cells.iter().map(|cell| cell.as_ref().replace('|', "\\|").replace('\n', "<br>"));
    format!("| {} |", Vec::from_iter(cells).join(" | "))
}

fn table(titles: &[&str], rows: &[String]) -> String {
    format!("{}\n{}|\n{}", row(titles), "|---".repeat(titles.len()), rows.join("\n"))
}

fn page(blocks: &[String]) -> String {
    let blocks = Vec::from_iter(blocks.iter().map(|block| block.trim()));
    format!("{NOTICE}\n\n{}\n", blocks.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_member_has_its_place_and_the_index_has_summaries() {
        let pages = render(&Help::sample()).unwrap();
        assert_eq!(Vec::from_iter(pages.keys()), ["Drill.md", "Pick.md", "README.md"]);
        for part in [
            "Breaks rock.\n\nSee [`swing`](Pick.md#swing).",
            "| <a id=\"wear\"></a>`wear` | int | read-only |",
            "`spares` | Array of [Pick](Pick.md) | `[]` | One.<br><br>`a \\| b` |",
            "### `swing`\n\nstatic `swing(times: int = 1)` -> Error\n\nHits.",
            "## Signals\n\n### `broke`\n\n`broke()`\n",
            "| <a id=\"reach\"></a>`REACH` | `3` | Cells. |",
        ] {
            assert!(pages["Pick.md"].contains(part), "{part} is not in {}", pages["Pick.md"]);
        }
        assert!(!pages["Drill.md"].contains("##"));
        assert!(pages["README.md"].ends_with(".html) | Breaks rock. |\n"));
    }
}
