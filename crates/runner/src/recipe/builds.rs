//! Build files that are programs. All of one counts, but for its dependencies and its lists of sources and modules.

use super::essence::{Essence, is_source_file, without_versions};

/// Maven's and MSBuild's elements that only name a dependency, and those that only describe the project.
const XML_DEPENDENCIES: &[&str] = &[
    "dependency",
    "PackageReference",
    "PackageVersion",
    "ProjectReference",
];
const XML_HARMLESS: &[&str] = &[
    "version",
    "Version",
    "description",
    "Description",
    "developers",
    "licenses",
    "scm",
];
const XML_LISTS: &[&str] = &[
    "dependencies",
    "dependencyManagement",
    "modules",
    "ItemGroup",
];

/// Commands that only add to a build, and whose arguments may grow.
const CMAKE_ADDITIONS: &str =
    "add_executable add_library target_sources target_link_libraries target_include_directories";

pub(super) fn xml(text: &str) -> Essence {
    let mut essence = Essence::default();
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        let (words, from_tag) = rest.split_at(start);
        essence
            .fixed
            .extend(words.split_whitespace().map(without_versions));
        if let Some(comment) = from_tag.strip_prefix("<!--") {
            rest = comment.split_once("-->").map_or("", |(_, after)| after);
            continue;
        }
        let tag = from_tag.split_inclusive('>').next().unwrap_or(from_tag);
        let name = tag[1..]
            .split([' ', '\n', '\r', '\t', '>'])
            .next()
            .unwrap_or_default();
        let is_dependency = XML_DEPENDENCIES.contains(&name);
        let is_harmless = XML_HARMLESS.contains(&name) || name.ends_with(".version");
        let mut length = tag.len();
        if is_dependency || is_harmless || name == "module" {
            let closing = format!("</{name}>");
            if !tag.ends_with("/>") {
                length = from_tag
                    .find(&closing)
                    .map_or(length, |end| end + closing.len());
            }
            let element = Vec::from_iter(from_tag[..length].split_whitespace()).join(" ");
            if is_dependency {
                essence.add_dependency(&element);
            } else if !is_harmless {
                essence.listed.insert(element);
            }
        } else if !XML_LISTS.contains(&tag.trim_matches(['<', '/', '>'])) {
            essence.fixed.push(without_versions(tag));
        }
        rest = &from_tag[length..];
    }
    essence
        .fixed
        .extend(rest.split_whitespace().map(str::to_owned));
    essence
}

pub(super) fn gradle(text: &str) -> Essence {
    let mut essence = Essence::default();
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        let call = line.split([' ', '(']).next().unwrap_or_default();
        // Anything more on the line could be code.
        let is_alone = !line.contains([';', '='])
            && !line.contains("/*")
            && !line.contains("*/")
            && line.matches('{').count() == line.matches("${").count();
        let is_dependency = [
            "api",
            "implementation",
            "kapt",
            "ksp",
            "annotationProcessor",
        ]
        .contains(&call)
            || !call.contains('.')
                && ["Api", "Implementation", "Only"]
                    .iter()
                    .any(|ending| call.ends_with(ending));
        if is_alone && is_dependency {
            essence.add_dependency(line);
        } else if is_alone && call == "include" && line.contains(':') {
            essence.listed.insert(line.to_owned());
        } else {
            essence.fixed.push(without_versions(line));
        }
    }
    essence
}

pub(super) fn cmake(text: &str) -> Essence {
    let mut essence = Essence::default();
    // A comment may be in brackets, and so switch off the lines between.
    let code: Vec<&str> = text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#') || line.contains(['[', ']']))
        .collect();
    for command in code.join("\n").split_inclusive(')') {
        let words: Vec<&str> = command
            .split(|c: char| c.is_whitespace() || "()".contains(c))
            .filter(|word| !word.is_empty())
            .collect();
        let name = words
            .first()
            .map(|name| name.to_lowercase())
            .unwrap_or_default();
        // With its place among the rest, so that it cannot be moved into an `if` or past a `return`.
        let place = essence.fixed.len();
        if ["add_test", "find_package", "gtest_discover_tests"].contains(&name.as_str()) {
            essence
                .listed
                .insert(format!("{place} {}", without_versions(&words.join(" "))));
        } else if CMAKE_ADDITIONS.split(' ').any(|addition| addition == name) {
            let target = words.get(1).unwrap_or(&"");
            essence
                .listed
                .extend(words.iter().map(|word| format!("{place} {target} {word}")));
        } else if !words.is_empty() {
            let mut kept = Vec::new();
            for (index, word) in words.iter().enumerate() {
                if name == "set" && is_source_file(word) {
                    essence.listed.insert(format!("{place} {word}"));
                } else if index == 0 || !["GIT_TAG", "URL_HASH"].contains(&words[index - 1]) {
                    kept.push(*word);
                }
            }
            essence.fixed.push(without_versions(&kept.join(" ")));
        }
    }
    essence
}

/// Only a variable that is named as a list of sources may change, and only by gaining some.
pub(super) fn make(text: &str) -> Essence {
    let mut essence = Essence::default();
    for line in text
        .replace("\\\n", " ")
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
    {
        let is_list = |name: &str| {
            let name = name
                .trim_end_matches([' ', '\t', ':', '+', '?'])
                .to_uppercase();
            !name.contains([' ', '\t', ':'])
                && ["SRC", "SOURCE", "OBJ", "HEADER", "HDR"]
                    .iter()
                    .any(|word| name.contains(word))
        };
        match line.split_once('=').filter(|(name, _)| is_list(name)) {
            Some((name, value)) => {
                let (sources, others): (Vec<&str>, Vec<&str>) = value
                    .split_whitespace()
                    .partition(|word| is_source_file(word));
                essence
                    .listed
                    .extend(sources.iter().map(|source| format!("{name} {source}")));
                essence.fixed.push(format!("{name}={}", others.join(" ")));
            }
            // A tool that a recipe installs may be pinned there.
            None => essence.fixed.push(if line.contains("install") {
                without_versions(line)
            } else {
                line.to_owned()
            }),
        }
    }
    essence
}
