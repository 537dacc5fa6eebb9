use scrumline_jira::{Access, Account, Settings};
use scrumline_standins::jira::{Site, TOKEN, Token};

use crate::site::{boards, code, connect_to, hour, on_both, read, try_read};

#[test]
fn a_scoped_token_works_from_either_address_and_links_name_the_site() {
    let mut site = Site::cloud("PAY");
    site.token = Token::Scoped;
    let jira = site.start();
    for url in [jira.url(), jira.gateway_url()] {
        let client = connect_to(&url, &Settings::default()).unwrap();
        assert_eq!(client.account.server().site, Some(jira.url()));
        assert_eq!(boards(&client)[0].name, "PAY board");
    }
}

#[test]
fn missing_agile_scopes_are_named() {
    let mut site = Site::cloud("PAY");
    site.token = Token::ScopedWithoutBoards;
    let failure = try_read(&site.start(), &Settings::default()).unwrap_err();
    assert!(
        failure.to_string().contains("read:sprint:jira-software"),
        "{failure}"
    );
}

#[test]
fn an_expired_token_and_a_wrong_project_are_errors() {
    on_both(|site| {
        let jira = site.start();
        jira.edit(|site| site.project = "OTHER".to_owned());
        assert_eq!(
            code(try_read(&jira, &Settings::default()).unwrap_err()),
            "unknown_project"
        );
        jira.edit(|site| site.token = Token::Expired);
        assert_eq!(
            code(try_read(&jira, &Settings::default()).unwrap_err()),
            "jira_unauthorized"
        );
    });
}

#[test]
fn cloud_asks_for_the_email_and_data_center_for_its_path() {
    let failure = |url: &str| {
        let access = Access::new(url, None, &TOKEN.into()).unwrap();
        code(
            Account::sign_in(&access, &Settings::default(), None)
                .err()
                .unwrap(),
        )
    };
    assert_eq!(
        failure(&Site::cloud("PAY").start().url()),
        "jira_email_missing"
    );
    assert_eq!(
        failure(
            Site::data_center("PAY")
                .start()
                .url()
                .trim_end_matches("/jira")
        ),
        "not_jira"
    );
}

#[test]
fn a_site_needs_no_points_or_flagged_field() {
    on_both(|mut site| {
        (site.has_points_field, site.has_flagged_field) = (false, false);
        site.add("Refunds", hour(0));
        let item = &read(site)["PAY-1"].history.item;
        assert_eq!((item.points, item.flagged), (None, false));
    });
}
