//! Other people's Markdown as HTML. Their HTML stays text, and nothing is loaded but an item's own pictures.

mod linking;

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{
    Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream,
};
use scrumline_api::backlog::AttachmentView;
use scrumline_core::{Actor, Key, Project};

use super::visit::address;

const DEEPEST: usize = 32;
const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS);

const PICTURE_ENDINGS: [&str; 5] = [".png", ".jpg", ".jpeg", ".gif", ".webp"];

/// What the words of a text may stand for.
#[derive(Default)]
pub(super) struct Context<'a> {
    /// Those whose keys become links.
    pub projects: &'a [Project],
    pub colleagues: &'a [Actor],
    /// An item and its attachments, which a link or an image may name.
    pub files: Option<(&'a Key, &'a [AttachmentView])>,
}

/// For a text that belongs to no item.
pub(super) fn render(source: &str) -> Markup {
    render_in(&Context::default(), source)
}

pub(super) fn render_in(context: &Context, source: &str) -> Markup {
    if !is_moderate(source) {
        return html! {
            div.prose.exact { (source) }
        };
    }
    // How each link or image that is now open is to end, if it was let through.
    let mut open: Vec<Option<TagEnd>> = Vec::new();
    let mut is_code = false;
    let events =
        TextMergeStream::new(Parser::new_ext(source, OPTIONS)).filter_map(|event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::HtmlBlock) => Some(Event::Start(Tag::Paragraph)),
            Event::End(TagEnd::HtmlBlock) => Some(Event::End(TagEnd::Paragraph)),
            Event::Start(tag @ (Tag::Link { .. } | Tag::Image { .. })) => {
                let tag = context.let_through(tag);
                open.push(tag.as_ref().map(Tag::to_end));
                tag.map(Event::Start)
            }
            Event::End(TagEnd::Link | TagEnd::Image) => open.pop().flatten().map(Event::End),
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => {
                is_code = matches!(event, Event::Start(_));
                Some(event)
            }
            Event::Text(text) if !is_code && open.is_empty() => {
                let marked = linking::marked(&text, context.projects, context.colleagues);
                Some(Event::InlineHtml(marked.into_string().into()))
            }
            // The page itself has the higher levels.
            Event::Start(Tag::Heading {
                id, classes, attrs, ..
            }) => Some(Event::Start(Tag::Heading {
                level: HeadingLevel::H3,
                id,
                classes,
                attrs,
            })),
            Event::End(TagEnd::Heading(_)) => Some(Event::End(TagEnd::Heading(HeadingLevel::H3))),
            // Aligning a column takes an inline style, which the content security policy forbids.
            Event::Start(Tag::Table(_)) => Some(Event::Start(Tag::Table(Vec::new()))),
            Event::TaskListMarker(is_done) => {
                Some(Event::Text(if is_done { "☑ " } else { "☐ " }.into()))
            }
            Event::SoftBreak => Some(Event::HardBreak),
            other => Some(other),
        });
    let mut rendered = String::new();
    pulldown_cmark::html::push_html(&mut rendered, events);
    html! {
        div.prose { (PreEscaped(rendered)) }
    }
}

/// The words alone, for a line that is itself a link.
pub(super) fn plain(source: &str) -> String {
    let mut words = String::new();
    for event in Parser::new_ext(source, OPTIONS) {
        if let Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) =
            event
        {
            words.push_str(&text);
        }
    }
    words
}

impl Context<'_> {
    /// Only an attached picture is shown. Any other image is a link, if its address is one to follow.
    fn let_through<'a>(&self, tag: Tag<'a>) -> Option<Tag<'a>> {
        let is_image = matches!(tag, Tag::Image { .. });
        let (Tag::Link {
            link_type,
            dest_url,
            title,
            id,
        }
        | Tag::Image {
            link_type,
            dest_url,
            title,
            id,
        }) = tag
        else {
            return None;
        };
        let holds_it = |(_, files): &(&Key, &[AttachmentView])| {
            files.iter().any(|file| file.name == *dest_url)
        };
        let Some((key, _)) = self.files.filter(holds_it) else {
            let is_safe = link_type == LinkType::Email || is_web_address(&dest_url);
            return is_safe.then_some(Tag::Link {
                link_type,
                dest_url,
                title,
                id,
            });
        };
        let name = dest_url.to_lowercase();
        let link_type = LinkType::Inline;
        let at =
            |route: &str| address(&format!("/items/{key}/{route}"), &[("name", &*dest_url)]).into();
        Some(
            if is_image && PICTURE_ENDINGS.iter().any(|ending| name.ends_with(ending)) {
                Tag::Image {
                    link_type,
                    dest_url: at("picture"),
                    title,
                    id,
                }
            } else {
                Tag::Link {
                    link_type,
                    dest_url: at("file"),
                    title,
                    id,
                }
            },
        )
    }
}

/// Deep nesting, or a wide table of short rows, would make a small text into a huge page.
fn is_moderate(source: &str) -> bool {
    let mut depth = 0;
    let mut elements = 0;
    Parser::new_ext(source, OPTIONS).all(|event| {
        match event {
            Event::Start(_) => {
                depth += 1;
                elements += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
        depth <= DEEPEST && elements <= source.len() + DEEPEST
    })
}

pub(super) fn is_web_address(address: &str) -> bool {
    let is_scheme = |(scheme, _): (&str, &str)| {
        ["http", "https", "mailto"].contains(&scheme.to_lowercase().as_str())
    };
    address.split_once(':').is_some_and(is_scheme) || address.starts_with("/items/")
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn an_address_ends_where_its_sentence_goes_on() {
        for (source, address) in [
            (
                "See https://example.com/a_b_c?x=1.",
                "https://example.com/a_b_c?x=1",
            ),
            ("(at http://example.com/a_(b))!", "http://example.com/a_(b)"),
            (
                "\"https://example.com/\"onclick=\"x",
                "https://example.com/",
            ),
        ] {
            let page = render(source).into_string();
            assert!(
                page.contains(&format!("<a href=\"{address}\">{address}</a>")),
                "{page}"
            );
        }
        for source in [
            "`https://example.com`",
            "```\nhttps://example.com\n```",
            "https://",
        ] {
            assert!(!render(source).into_string().contains("<a "), "{source}");
        }
    }

    #[test]
    fn formatting_is_kept() {
        let page =
            render("# Plan\n**Now** see [docs](https://example.com/a?b=1&c=2)\n\n|a|\n|-:|\n|1|")
                .into_string();
        for part in [
            "<h3>Plan</h3>",
            "<strong>Now</strong>",
            "<a href=\"https://example.com/a?b=1&amp;c=2\">",
            "<td>1",
        ] {
            assert!(page.contains(part), "{part} is not in {page}");
        }
    }

    #[test]
    fn what_would_swell_a_page_is_shown_as_it_was_written() {
        let table = format!(
            "{}\n{}\n{}",
            "|a".repeat(250),
            "|-".repeat(250),
            "x\n".repeat(500)
        );
        for source in [
            ">".repeat(2000),
            "- ".repeat(1000) + "<b>",
            format!("{0}a{0}", "*".repeat(1000)),
            table,
        ] {
            let page = render(&source).into_string();
            assert!(
                page.starts_with("<div class=\"prose exact\">") && page.matches('<').count() == 2,
                "{page}"
            );
        }
        assert_eq!(
            render(&(">".repeat(31) + "a"))
                .into_string()
                .matches("<blockquote>")
                .count(),
            31
        );
    }

    #[test]
    fn nothing_runs_or_loads() {
        for source in [
            "<script>alert(1)</script>",
            "a <img src=x onerror=alert(1)> b",
            "[a](javascript:alert(1)) [b]( JaVaScRiPt:alert(1)) [c](java&#x73;cript:1) <javascript:alert(1)>",
            "[a](data:text/html,x) [b](//example.com) ![c](vbscript:x)",
            "```\"><script>\nx\n```",
        ] {
            let page = render(source).into_string();
            assert!(
                ["<script", "<img", "<a "]
                    .iter()
                    .all(|tag| !page.contains(tag)),
                "{page}"
            );
        }
        assert!(
            render("![chart](https://example.com/a.png)")
                .into_string()
                .contains("a.png\">chart</a>")
        );
    }
}
