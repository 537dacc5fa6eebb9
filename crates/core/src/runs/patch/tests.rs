use proptest::prelude::*;

use super::*;

const UNTIDY: &str = "\
 a b.txt | 3 ++-\n\
\n\
diff --git a/a b.txt b/a b.txt\n\
index 1..2 100644\n\
--- a/a b.txt\t\n\
+++ b/a b.txt\t\n\
@@ -9,2 +9,3 @@ fn main\n\
\x20same\r\n\
--- a/dashes\n\
+diff --git a/x b/x\n\
+@@ -1 +1 @@\n\
\\ No newline at end of file\n\
diff --git a/old b/much/newer\n\
similarity index 100%\n\
rename from old\n\
rename to much/newer\n\
diff --git \"a/n\\303\\251\\t.png\" \"b/n\\303\\251\\t.png\"\n\
new file mode 100755\n\
index 0..3\n\
Binary files /dev/null and b/x differ\n";

fn read(patch: &str) -> Vec<FilePatch<'_>> {
    split(patch).1.into_iter().map(FilePatch::read).collect()
}

#[test]
fn content_that_looks_like_a_header_stays_content() {
    let files = read(UNTIDY);
    let lines = Vec::from_iter(
        files[0]
            .lines()
            .map(|it| (it.old, it.new, it.text, it.is_unended)),
    );
    assert_eq!(
        lines,
        [
            (Some(9), Some(9), "same\r", false),
            (Some(10), None, "-- a/dashes", false),
            (None, Some(10), "diff --git a/x b/x", false),
            (None, Some(11), "@@ -1 +1 @@", true),
        ]
    );
    assert_eq!((files[0].file.added, files[0].file.removed), (2, 1));
}

#[test]
fn names_with_spaces_renames_and_quoted_binaries_are_read() {
    let files = Vec::from_iter(read(UNTIDY).into_iter().map(|it| it.file));
    let paths = Vec::from_iter(files.iter().map(|it| it.path.as_str()));
    assert_eq!(paths, ["a b.txt", "much/newer", "né\t.png"]);
    assert_eq!(files[1].old_path.as_deref(), Some("old"));
    assert!(files[2].is_binary && files[2].fate == FileFate::Added);
    assert_eq!(files[2].kind(), Some("executable"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_patch_that_ends_anywhere_in_anything_loses_no_byte(end in 0..UNTIDY.len(), more in "[é\"\\\\@ +0-9\n-]{0,20}") {
        let patch = format!("{}{more}", &UNTIDY[..end]);
        let (head, parts) = split(&patch);
        prop_assert_eq!(format!("{head}{}", parts.concat()), patch.as_str());
        prop_assert!(read(&patch).len() <= 3);
    }
}
