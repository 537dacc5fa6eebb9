//! The least MCP client that will do.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::figures::timed;
use crate::install::{Install, Running};

pub struct Client {
    pub server: Running,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Client {
    pub fn start(install: &Install) -> Self {
        let mut command = install.command("mcp --tools all,inbox");
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("the server starts");
        let input = server.stdin.take().expect("piped");
        let output = server.stdout.take().expect("piped");
        Self {
            server: Running(server),
            input,
            output: BufReader::new(output),
        }
    }

    /// In milliseconds.
    pub fn time(&mut self, tool: &str, arguments: &Value) -> f64 {
        let meta = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        let params = json!({ "name": tool, "arguments": arguments, "_meta": meta });
        let request = format!(
            "{}\n",
            json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params })
        );
        let mut answer = String::new();
        let (read, milliseconds) = timed(|| {
            self.input
                .write_all(request.as_bytes())
                .and_then(|()| self.output.read_line(&mut answer))
        });
        assert!(
            read.is_ok() && answer.contains("\"isError\":false"),
            "{tool}: {answer}"
        );
        milliseconds
    }
}
