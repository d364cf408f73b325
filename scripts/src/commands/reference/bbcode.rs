//! Turning the help's BBCode into Markdown. A reference that leads nowhere is an error.

use std::iter::successors;

use anyhow::{Context, Result, bail};

use super::help::{Class, Help};

const GODOT_MANUAL: &str = "https://docs.godotengine.org/en/stable/classes";

/// The class page that a text is on, against which its references are resolved.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub help: &'a Help,
    /// The class that an unqualified member name refers to.
    pub class: &'a Class,
}

impl Scope<'_> {
    pub fn markdown(self, bbcode: &str) -> Result<String> {
        let mut text = String::new();
        let mut rest = bbcode.trim();
        while let Some((before, after)) = rest.split_once('[') {
            let Some((tag, after)) = after.split_once(']') else { break };
            text += &escape(before);
            rest = after;
            let (name, argument) = tag.split_once([' ', '=']).unwrap_or((tag, ""));
            let mut enclosed = || {
                let parts = rest.split_once(&format!("[/{name}]"));
                let (inside, after) = parts.with_context(|| format!("[{name}] is not closed"))?;
                rest = after;
                anyhow::Ok(inside)
            };
            text += &match name {
                "br" => "\n".into(),
                "b" | "/b" => "**".into(),
                "i" | "/i" => "*".into(),
                "lb" => "\\[".into(),
                "rb" => "\\]".into(),
                "code" => format!("`{}`", enclosed()?),
                "codeblock" => {
                    let language = argument.strip_prefix("lang=").unwrap_or("gdscript");
                    format!("\n```{language}\n{}\n```\n", enclosed()?.trim_matches('\n'))
                }
                "url" if argument.is_empty() => format!("<{}>", enclosed()?),
                "url" => format!("[{}]({argument})", self.markdown(enclosed()?)?),
                "param" => format!("`{argument}`"),
                "member" | "method" | "signal" | "constant" => self.member_link(name, argument)?,
                _ => self.type_link(tag).with_context(|| format!("[{tag}] is no class or tag"))?,
            };
        }
        Ok(text + &escape(rest))
    }

    /// Returns a link to the page of a class or built-in type, if it has one.
    pub fn type_link(self, name: &str) -> Option<String> {
        let ours = self.help.class(name).map(|_| format!("{name}.md"));
        Some(format!("[{name}]({})", ours.or_else(|| self.engine_page(name))?))
    }

    fn engine_page(self, name: &str) -> Option<String> {
        let page = || format!("{GODOT_MANUAL}/class_{}.html", name.to_lowercase());
        self.help.engine_types.contains(name).then(page)
    }

    fn member_link(self, kind: &str, target: &str) -> Result<String> {
        let (class, name) = target.split_once('.').unwrap_or((&self.class.name, target));
        let mut lineage = successors(self.help.class(class), |it| self.help.class(&it.base));
        if let Some(owner) = lineage.find(|it| it.members().any(|member| member.name == name)) {
            return Ok(format!("[`{target}`]({}.md#{})", owner.name, name.to_lowercase()));
        }
        if let Some(page) = self.engine_page(class) {
            let section = match kind {
                "member" => "property",
                "method" if name.starts_with('_') => "private-method",
                _ => kind,
            };
            let anchor = format!("class-{class}-{section}-{}", name.trim_start_matches('_'));
            return Ok(format!("[`{target}`]({page}#{})", anchor.to_lowercase().replace('_', "-")));
        }
        if kind == "constant" && (target == "OK" || target.starts_with("ERR_")) {
            return Ok(format!("`{target}`"));
        }
        bail!("[{kind} {target}] leads nowhere; if it is Godot's, name its class")
    }
}

/// Escapes plain text for Markdown. Each line of the help becomes a paragraph.
fn escape(text: &str) -> String {
    let escaped = ['\\', '*', '<', '`']
        .into_iter()
        .fold(text.to_owned(), |text, mark| text.replace(mark, &format!("\\{mark}")));
    escaped.replace('\n', "\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn convert(bbcode: &str) -> Result<String> {
        let help = Help::sample();
        Scope { help: &help, class: help.class("Drill").unwrap() }.markdown(bbcode)
    }

    #[test]
    fn tags_become_markdown() {
        for (bbcode, markdown) in [
            ("One.\nTwo.[br][br]Three.\n", "One.\n\nTwo.\n\nThree."),
            ("[b]2 * 3[/b] < [param most]", "**2 \\* 3** \\< `most`"),
            ("[code]cells[2 * at][/code]", "`cells[2 * at]`"),
            ("[codeblock]\nswing()\n[/codeblock]", "\n```gdscript\nswing()\n```\n"),
            ("[url=https://a.b/?c=d]See[/url]", "[See](https://a.b/?c=d)"),
            ("[Pick], [constant OK]", "[Pick](Pick.md), `OK`"),
            ("[method swing]", "[`swing`](Pick.md#swing)"),
            ("[constant Pick.REACH]", "[`Pick.REACH`](Pick.md#reach)"),
        ] {
            assert_eq!(convert(bbcode).unwrap(), markdown);
        }
    }

    #[test]
    fn godots_members_link_to_its_manual() {
        let page = format!("{GODOT_MANUAL}/class_camera3d.html#class-camera3d-property-cull-mask");
        let link = convert("[member Camera3D.cull_mask]").unwrap();
        assert_eq!(link, format!("[`Camera3D.cull_mask`]({page})"));
    }

    #[test]
    fn what_leads_nowhere_is_an_error() {
        for bbcode in ["[Spade]", "[method dig]", "[member Pick.dig]", "[constant FAR]", "[code]"] {
            assert!(convert(bbcode).unwrap_err().to_string().starts_with(bbcode), "{bbcode}");
        }
    }
}
