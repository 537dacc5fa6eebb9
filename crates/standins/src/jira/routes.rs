//! Who is calling, and which operation they mean.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;

use super::refusal::refusal;
use super::site::{Site, Token};
use super::{CLOUD_ID, EMAIL, TOKEN};
use crate::http::{Answer, Request};

impl Site {
    pub(super) fn answer(&self, request: &Request) -> Answer {
        let gateway = request.path.strip_prefix(&format!("/ex/jira/{CLOUD_ID}"));
        let gateway = gateway.filter(|_| self.is_cloud());
        let Some(path) = gateway.or_else(|| request.path.strip_prefix(&self.prefix)) else {
            return Answer::page(404, "Oops, you've found a dead link");
        };
        let signed_in = self.accepts(request, gateway.is_some());
        let lacks_scope = self.token == Token::ScopedWithoutBoards && path.contains("/agile/");
        if gateway.is_some() && (!signed_in || lacks_scope) {
            let why = if signed_in {
                "Unauthorized; scope does not match"
            } else {
                "Unauthorized"
            };
            return Answer {
                status: 401,
                ..Answer::ok(json!({"code": 401, "message": why}))
            };
        }
        let segments: Vec<&str> = path.split('/').skip(1).collect();
        let mut answer = match segments[..] {
            ["_edge", "tenant_info"] if self.is_cloud() => Answer::ok(json!({"cloudId": CLOUD_ID})),
            ["rest", "api", "3", ..] if !self.is_cloud() => Answer::page(404, "Not found"),
            ["rest", "api", "2" | "3", "serverInfo"] => self.server_info(&request.origin),
            ["rest", "api", "2" | "3", "search"] if self.is_cloud() => {
                refusal(410, "The requested API has been removed.")
            }
            ["rest", "api", "2" | "3", ref rest @ ..] if signed_in => self.platform(request, rest),
            ["rest", "api", "2" | "3", ref rest @ ..] => self.anonymous(rest),
            ["rest", "agile", "1.0", ref rest @ ..] if signed_in => self.agile(request, rest),
            ["rest", "agile", "1.0", ..] => self.unauthorized(),
            _ => Answer::page(404, "Oops, you've found a dead link"),
        };
        let mut add = |name, value: &str| answer.headers.push((name, value.to_owned()));
        match (signed_in, self.is_cloud()) {
            (true, true) => add("x-aaccountid", "712020%3Ame"),
            (true, false) => {
                add("x-seraph-loginreason", "OK");
                add("retry-after", "0");
            }
            (false, _) if request.authorization.is_some() => {
                add("x-seraph-loginreason", "AUTHENTICATED_FAILED");
            }
            (false, _) => {}
        }
        answer
    }

    fn accepts(&self, request: &Request, at_gateway: bool) -> bool {
        let expected = if self.is_cloud() {
            format!(
                "Basic {}",
                BASE64_STANDARD.encode(format!("{EMAIL}:{TOKEN}"))
            )
        } else {
            format!("Bearer {TOKEN}")
        };
        request.authorization == Some(expected)
            && match self.token {
                Token::Classic => true,
                Token::Scoped | Token::ScopedWithoutBoards => at_gateway,
                Token::Expired => false,
            }
    }

    /// To an anonymous caller the site looks empty rather than closed.
    fn anonymous(&self, path: &[&str]) -> Answer {
        match path {
            ["search", "jql"] => Answer::ok(json!({"issues": [], "isLast": true})),
            ["search"] => {
                Answer::ok(json!({"startAt": 0, "maxResults": 50, "total": 0, "issues": []}))
            }
            ["issue", "bulkfetch"] => Answer::ok(json!({"issues": [], "issueErrors": []})),
            ["field" | "status"] => Answer::ok(json!([])),
            ["issue" | "project", ..] => refusal(404, "Not found, or no permission to see it."),
            _ => self.unauthorized(),
        }
    }

    fn unauthorized(&self) -> Answer {
        let message = "Client must be authenticated to access this resource.";
        let body = if self.is_cloud() {
            message.into()
        } else {
            json!({"message": message, "status-code": 401})
        };
        Answer {
            status: 401,
            ..Answer::ok(body)
        }
    }
}
