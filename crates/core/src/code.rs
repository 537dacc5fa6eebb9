//! The codes of errors.

use serde::{Deserialize, Serialize};
use strum::{EnumMessage, VariantArray};

/// What went wrong, for programs to match on. Its text is stable: add codes, but rename none.
///
/// Each code's comment is its row in `docs/errors.md`: one line for what it means, and one for what to do.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    /// A coding agent does not start, is signed out or is out of credit.
    /// Mend that, and start the runner again.
    AgentUnusable,
    /// An agent's token was to have the `approve` scope.
    /// Give the agent `--scope write`.
    AgentsCannotApprove,
    /// A sprint of that name is already committed, and can no longer change.
    /// Give this one another name.
    AlreadyCommitted,
    /// The proposal, review or impediment has been decided already.
    /// Look at what became of it.
    AlreadyDecided,
    /// The story is already in the runner's sprint.
    /// Follow it with `scrumline sprint watch`.
    AlreadyInSprint,
    /// The runner has already run that sprint.
    /// Draft the next with `scrumline sprint plan`.
    AlreadyRun,
    /// Another runner is at work for this team.
    /// Follow it with `scrumline sprint watch`.
    AlreadyRunning,
    /// A backlog file breaks the rules for a sprint.
    /// Mend the lines that are named, and run `scrumline sprint lint` again.
    BacklogFaults,
    /// The parameters of a web address are not understood.
    /// Check what follows the `?`.
    BadAddress,
    /// A tool's answer is not what the program expected.
    /// Run `scrumline doctor`.
    BadAnswer,
    /// An argument is missing, unknown or malformed.
    /// Correct the one that the message names.
    BadArguments,
    /// The file is not a backlog file.
    /// Draft one with `scrumline sprint plan`.
    BadBacklog,
    /// An attachment is not in base64.
    /// Use the standard alphabet, with padding and no line breaks.
    BadBase64,
    /// The file holds no beads issues, or a line is not one.
    /// Mend that line, or run `bd export` again.
    BadBeads,
    /// The Slack bot's `channel` is not a channel.
    /// Give a channel's ID, like `C0123ABCD`.
    BadChannel,
    /// The setting `chat` names no chat service.
    /// Use one of the names in the hint.
    BadChat,
    /// A chat id under `[people]` is not that of one person.
    /// Give it in the form that the hint shows.
    BadChatId,
    /// The checkpoint of a backtest lies outside a sprint.
    /// Give a percentage from 0 to 100.
    BadCheckpoint,
    /// A coding agent's settings file cannot be changed safely.
    /// Mend the file, or add the entry in the hint by hand.
    BadClientFile,
    /// Too few or too many sprints were to be drafted.
    /// Give a `--count` in the range that the message names.
    BadCount,
    /// The file of saved logins cannot be read.
    /// Mend or delete it, then run `scrumline connect URL`.
    BadCredentials,
    /// A row of the CSV file cannot be read.
    /// Mend that row, or export the file again.
    BadCsv,
    /// The PostgreSQL address, or a file that it names, cannot be used.
    /// Correct `SCRUMLINE_DATABASE_URL`, as [PostgreSQL](postgres.md) shows.
    BadDatabaseUrl,
    /// A date or a range of days is not understood, or is too far ahead.
    /// Write it like `2027-01-31`.
    BadDate,
    /// The order of dates is not a known one.
    /// Use `dmy`, `mdy` or `ymd`.
    BadDateOrder,
    /// A period would end before it begins, is too long, or has a date that is fixed.
    /// Give other dates.
    BadDates,
    /// A length of time is not understood.
    /// Write it like `90s`, `10m`, `2h`, `3d` or `2w`.
    BadDuration,
    /// The backup is damaged, so nothing was imported.
    /// Use another copy, or run `scrumline export` again.
    BadExport,
    /// An item would lie under one of a smaller type.
    /// Keep to the order Epic, Feature, Story, Task.
    BadHierarchy,
    /// The server does not answer to that host name.
    /// Use its own address, or name the public one in `[server] url`.
    BadHost,
    /// A cell of the CSV file is not an issue's id.
    /// Mend that cell, or export the file again.
    BadId,
    /// `JIRA_API_TOKEN` holds spaces or other odd characters.
    /// Copy the token again.
    BadJiraToken,
    /// The request's body is not a JSON object.
    /// Send the tool's arguments as one object.
    BadJson,
    /// That is not an item's key.
    /// Write it like `PAY-12`, or find it with `scrumline search`.
    BadKey,
    /// A link is not a web address.
    /// Give one that starts with `http://` or `https://`.
    BadLink,
    /// The model's name is not understood, or the server does not offer that model.
    /// Use `rules`, or a name like `ollama:qwen3:8b` that the settings allow.
    BadModel,
    /// The model's key holds spaces or other odd characters.
    /// Copy the key again.
    BadModelKey,
    /// The name of a person, a repository or a GitHub Project cannot be used.
    /// Write it as the message shows.
    BadName,
    /// A browser's request did not come from this server's pages.
    /// Use the server's own pages, or send a bearer token.
    BadOrigin,
    /// `export --output` names a file that is not an earlier export.
    /// Name another file.
    BadOutput,
    /// A pattern of paths is not understood.
    /// Write it from the repository's root, like `src/refunds/**`.
    BadPattern,
    /// A webhook's delivery is not understood.
    /// Send the forge's own payload, with no custom template.
    BadPayload,
    /// The plan is malformed, so none of it was stored.
    /// Mend it; `scrumline plan guide` shows the form.
    BadPlan,
    /// A number or a range of points is not understood.
    /// Write it like `3`, `0.5` or, in a filter, `3..8`.
    BadPoints,
    /// The priority is not a known one.
    /// Use `highest`, `high`, `medium`, `low` or `lowest`, or 0 to 4.
    BadPriority,
    /// That is not a project's key.
    /// Use a letter followed by letters, digits or `_`.
    BadProjectKey,
    /// The place in the backlog is not understood.
    /// Use `top`, `bottom`, `before KEY` or `after KEY`.
    BadRank,
    /// The runner cannot read an agent's request.
    /// Keep the request under 2 MiB.
    BadRequest,
    /// The `Idempotency-Key` is too short or too long.
    /// Send a new random UUID with each write.
    BadRequestId,
    /// `scrumline.toml` has a mistake.
    /// Mend what the message names; [Settings](settings.md) lists every key.
    BadSettings,
    /// A story's size or number of reviewers is not allowed.
    /// Give it 1, 2, 3, 5 or 8 points, and 1 or 2 reviewers.
    BadShape,
    /// A webhook's signature is missing, wrong or too old.
    /// Give the webhook the same secret as the server.
    BadSignature,
    /// A period is not understood, or would end before it begins.
    /// Use a span like `3d`, `yesterday` or a date.
    BadSince,
    /// `--status` is malformed, or this project takes none.
    /// Write it like `"In QA=in_progress"`, or leave it out.
    BadStatus,
    /// That cannot be a team's name.
    /// Use letters, digits, `-` and `_`.
    BadTeam,
    /// A time is not understood.
    /// Write it like `2027-01-04T09:00:00Z`.
    BadTime,
    /// A token, a login or a link is malformed, unknown, expired or revoked.
    /// Get a new one.
    BadToken,
    /// No file arrived.
    /// Choose a file of up to 25 MiB.
    BadUpload,
    /// A service's address is malformed, or holds a password.
    /// Give the whole `https://` address, with no user name or password.
    BadUrl,
    /// GitLab's signing token is incomplete.
    /// Copy it again.
    BadWebhookSecret,
    /// A text that is needed is empty.
    /// Give it some text.
    Blank,
    /// The item is blocked, so it cannot be started.
    /// Finish the blocker, or lift the block as the hint says.
    Blocked,
    /// The backlog's sprint has already reached its end time.
    /// Change its times, or run `scrumline sprint plan --start now`.
    BoxOver,
    /// The runner has a fault of its own.
    /// Please report it, with the message.
    Bug,
    /// The story to be replaced is not committed, or has begun.
    /// Choose one from Ready in `scrumline sprint watch`.
    CannotDisplace,
    /// The server cannot use that address and port.
    /// Choose another with `--listen`.
    CannotListen,
    /// What you were deciding on has changed since you saw it.
    /// Read it again, then decide.
    ChangedSinceShown,
    /// The chat service is limiting posts, so nothing was posted.
    /// Try again later.
    ChatRateLimited,
    /// The chat service refused the post.
    /// Check the webhook or the token, as [Chat](chat.md) shows.
    ChatRefused,
    /// The report is too long for the chat service, even without its lists.
    /// Print it instead.
    ChatTooLong,
    /// The report may or may not have been posted.
    /// Look in the channel before you send it again.
    ChatUnknown,
    /// The chat service cannot be reached, so nothing was posted.
    /// Check the network and the address, and try again.
    ChatUnreachable,
    /// An agent was silent for so long that its item was given back.
    /// Take it again with `scrumline pick-up KEY`.
    ClaimLapsed,
    /// Another move of the same issue has just been sent, so this one waits.
    /// Look at the issue before you decide.
    CrossingMove,
    /// Items would be each other's parents or blockers.
    /// Remove one of the links that the message shows.
    Cycle,
    /// The item is put off until a later date.
    /// Wait, or run `scrumline edit KEY --defer-until none`.
    Deferred,
    /// Someone changed the text while you were editing it.
    /// Read theirs, then choose one or merge the two.
    EditedMeanwhile,
    /// The file to import is empty.
    /// Export it again.
    EmptyFile,
    /// The export could not be finished.
    /// Mend what the message names, and try again.
    Export,
    /// A newer Scrumline wrote this backup.
    /// Upgrade Scrumline.
    ExportTooNew,
    /// Git cannot fetch the repository.
    /// Check its `url` and `branch`, and that git reaches it without a prompt.
    FetchFailed,
    /// The file to import, or a part of it, is over a [limit](limits.md).
    /// Export fewer issues at a time, or shorten the part that is named.
    FileTooLarge,
    /// The item is already done or removed.
    /// Reopen it with `scrumline progress KEY --state proposed`.
    Finished,
    /// The runner cannot work while the clock is held still.
    /// Unset `SCRUMLINE_NOW`.
    FixedClock,
    /// The token for GitHub or GitLab is missing or malformed.
    /// Set the variable that the message names.
    ForgeNotSetUp,
    /// The rate limit of GitHub or GitLab is reached.
    /// Try again at the time that the hint gives.
    ForgeRateLimited,
    /// GitHub or GitLab refused the request.
    /// Read its reason in the message, and run `scrumline doctor`.
    ForgeRefused,
    /// GitHub or GitLab refused the token.
    /// Make a new one, or give it the permissions that it lacks.
    ForgeUnauthorized,
    /// GitHub or GitLab is not answering.
    /// Try again later, or check its address.
    ForgeUnavailable,
    /// An answer of GitHub or GitLab is incomplete or not understood.
    /// Check its address, and try again.
    ForgeUnreadable,
    /// A report was asked for at a time that has not come.
    /// Give a past time, or none.
    FutureTime,
    /// A git command of the runner's failed.
    /// Read git's words in the message, and check the disk's free space.
    GitFailed,
    /// The issue is no longer visible at its source.
    /// If it has moved, sync its new project and use its new key.
    Gone,
    /// A setting would open too much of the machine to agents.
    /// Name only the files or folders that they need.
    GrantTooWide,
    /// Someone else holds the item.
    /// Take another; a person can also use `pick-up KEY --take-over`.
    Held,
    /// An agent of the runner tried a command that is closed to it.
    /// Use the commands that the prompt lists.
    InARun,
    /// The item is part of a plan, and stays where the plan put it.
    /// Remove it and create another, or ask a person to move a Task.
    InPlan,
    /// The item is waiting for its review.
    /// Have someone other than its implementer run `scrumline review`.
    InReview,
    /// Scrumline met a state that it did not expect.
    /// Try again, and report it if it lasts.
    Internal,
    /// Jira Cloud needs an e-mail address beside the token.
    /// Set `JIRA_EMAIL` to that of the token's account.
    JiraEmailMissing,
    /// Jira suddenly lists no issues in a project that had some.
    /// Check what the account may see in Jira.
    JiraEmpty,
    /// Only a part of what was asked for could be read from Jira.
    /// Try again; what was read is kept.
    JiraIncomplete,
    /// A variable for Jira is not set.
    /// Set them as [Jira](jira.md) shows.
    JiraNotSetUp,
    /// Jira is limiting the account's requests.
    /// Try again at the time that the hint gives.
    JiraRateLimited,
    /// Jira sent the request elsewhere, perhaps to a login page.
    /// Check `JIRA_URL`, and any proxy in front of Jira.
    JiraRedirected,
    /// Jira refused a request.
    /// Check what the account may see, and run `scrumline doctor`.
    JiraRefused,
    /// There is no secure connection to Jira.
    /// Check its certificate; [Jira](jira.md) says how to trust your company's authority.
    JiraTls,
    /// One of Jira's answers is over the size limit.
    /// Check `JIRA_URL`, or shorten the issue that is named.
    JiraTooLarge,
    /// Jira's token is wrong, has expired or lacks a scope.
    /// Put a new token in `JIRA_API_TOKEN`.
    JiraUnauthorized,
    /// Jira did not answer after several tries.
    /// Try again later; for a slow server, raise `[jira] timeout_seconds`.
    JiraUnavailable,
    /// Jira's answer is not understood, and may be a login page.
    /// Check `JIRA_URL`, and report it if it lasts.
    JiraUnreadable,
    /// This runner has lost its right to merge into the repository.
    /// Run another sprint, which merges the approved work.
    LeaseLost,
    /// Another team's runner has the repository.
    /// Wait for its sprint to end or, if it is gone for good, add `--take-over`.
    Leased,
    /// A CSV file does not tell which issues are restricted, so nothing was sent out.
    /// Import it with the Security Level column, or add `--none-restricted` if none is.
    MayBeRestricted,
    /// The MCP connection failed.
    /// Let a coding agent start this command; `scrumline mcp install` sets that up.
    Mcp,
    /// The item is a copy from Jira, GitHub or Linear, and only a sync changes it.
    /// Change it there, or make a local item with `scrumline adopt KEY`.
    Mirrored,
    /// The language model gave no usable answer.
    /// Check it with `scrumline doctor`, or use `--model rules`.
    ModelFailed,
    /// Jira wants more fields for this move.
    /// Make the move in Jira, and reject the proposal.
    NeedsFields,
    /// Only a person may do this.
    /// Do it at a terminal, or with your own `approve` token.
    NeedsPerson,
    /// A plan's Task ends only through a report and a review.
    /// Run `scrumline report KEY --status done`.
    NeedsReport,
    /// The item was sent back, so it needs another review.
    /// Run `scrumline report KEY --status done`.
    NeedsReview,
    /// The command or the flag does not work through a server.
    /// Run it on the server's machine, or leave the flag out.
    NeedsStore,
    /// The runner has no coding agent for a role.
    /// Install one and sign in, or name one under `[runner.agents]`.
    NoAgent,
    /// No sprint has measured that metric yet.
    /// Name another metric, or none.
    NoBaseline,
    /// Slack's bot has a token but no channel.
    /// Set `channel` in the section that the hint names.
    NoChannel,
    /// There is no chat channel to post to.
    /// Set one of the variables in [Chat](chat.md).
    NoChat,
    /// The repository has no check, and only work that passes one may merge.
    /// Give `--check`, or set `check` for the repository.
    NoCheck,
    /// No such change of the story is kept.
    /// Wait until a developer has built it, or name a commit from the hint.
    NoDiff,
    /// A retrospective finding must end in exactly one item, fix or reason.
    /// Give one of `--item`, `--fix` and `--reason`.
    NoEnding,
    /// The current folder cannot be read.
    /// Change to a folder that exists.
    NoFolder,
    /// Git is missing or too old.
    /// Install git 2.38 or newer.
    NoGit,
    /// There is no folder in which to keep a login or the demo.
    /// Set `HOME`.
    NoHome,
    /// The ledger file does not exist.
    /// Name the file that `scrumline standup --ledger` wrote.
    NoLedger,
    /// There is no local project to adopt the issue into.
    /// Start one with `scrumline init KEY`.
    NoLocalProject,
    /// No such log is kept.
    /// List the logs with `scrumline sprint log`.
    NoLog,
    /// The model's key is not set.
    /// Set the variable that the message names, or use `--model rules`.
    NoModelKey,
    /// Sending work back, or answering a question, needs some words.
    /// Give `--note` or `--answer`.
    NoNote,
    /// The story has not asked for any path that could be allowed.
    /// Name each with `--path`.
    NoPaths,
    /// The item is not part of a plan.
    /// See it with `scrumline show KEY`.
    NoPlan,
    /// The budget is in dollars, and the model has no prices.
    /// Set its `input_price` and `output_price` under `[models]`.
    NoPrices,
    /// A program that the runner must start is not installed.
    /// Install it, or correct its command in the settings.
    NoProgram,
    /// No project is named, or none has been started or read yet.
    /// Run `scrumline init KEY` or `scrumline sync --project KEY`.
    NoProject,
    /// The system gave no random bytes.
    /// Try again.
    NoRandomness,
    /// The runner has no repository and branch to work on.
    /// Run it in a checkout that has a commit, or add `[repositories.NAME]`.
    NoRepository,
    /// The runner has no such sprint or alarm.
    /// List its sprints with `scrumline sprint runs`.
    NoRun,
    /// An agent cannot reach its runner.
    /// Stop, since the run is over.
    NoRunner,
    /// Agents cannot be confined on this machine.
    /// Install what [the sandbox](sandbox.md) needs.
    NoSandbox,
    /// The command needs one sprint, and there is no such sprint.
    /// Create, start or name one.
    NoSprint,
    /// The board has sprints, but Jira shows the account no Sprint field.
    /// Ask a Jira administrator for access to it.
    NoSprintField,
    /// The server needs a token, and none was given.
    /// Have one made with `scrumline token create`.
    NoToken,
    /// Jira does not let this account make that move.
    /// Give it the permission, or propose another state.
    NoTransition,
    /// The webhook is off, because it has no secret.
    /// Start the server with the variable that the hint names.
    NoWebhookSecret,
    /// Neither this folder nor one above it has settings or a store.
    /// Change to your project's folder, or run `scrumline init KEY`.
    NoWorkspace,
    /// Beads cannot be imported into a project that came from Jira.
    /// Name another with `--project KEY`.
    NotABacklog,
    /// The item is not of a type that groups work.
    /// Give the key of a Feature or, for a forecast, an Epic.
    NotAFeature,
    /// A sync would overwrite items that came from somewhere else.
    /// Give the mirror another key, or use another folder.
    NotAMirror,
    /// This caller may not do that, as when an agent tries to push.
    /// Do what the message offers instead.
    NotAllowed,
    /// You did not say yes, so nothing was changed.
    /// Answer `y`, or add `--yes` where the command has it.
    NotConfirmed,
    /// This machine has no login for the server.
    /// Run `scrumline connect URL`.
    NotConnected,
    /// There is no such item, proposal, file or page.
    /// Check the key, the number or the address.
    NotFound,
    /// The file would overwrite local items, or those of another Jira.
    /// Import it in another folder.
    NotFromJira,
    /// The item is not waiting for a review.
    /// Have its implementer run `scrumline report KEY --status done`.
    NotInReview,
    /// The item is not one of the runner's unfinished stories.
    /// See those with `scrumline sprint watch`.
    NotInSprint,
    /// No Jira answers at `JIRA_URL`.
    /// Set it to the site's address.
    NotJira,
    /// There is no mirrored issue to adopt.
    /// Name a [source](sources.md), or work on a local item as it is.
    NotMirrored,
    /// The reserve holds only stories of one point.
    /// Choose a smaller story, or correct this one's points.
    NotOnePoint,
    /// The story is not yet prepared for the runner.
    /// Run `scrumline sprint shape KEY`.
    NotReady,
    /// The sprint has not started.
    /// Run `scrumline sprint start`.
    NotStarted,
    /// The file is not text that Scrumline can read.
    /// Save it as UTF-8.
    NotText,
    /// No committed backlog of that name is waiting to begin.
    /// List them with `scrumline sprint watch`.
    NotWaiting,
    /// The item is a record from beads, and not work.
    /// Make work of it with `scrumline edit KEY --type task`.
    NotWork,
    /// An agent of the runner tried a tool of another role.
    /// Use the commands that the prompt lists.
    NotYourRole,
    /// An agent of the runner named a story that is not its own.
    /// Name its own story.
    NotYourStory,
    /// You did not write that comment here, so you cannot change it.
    /// Answer it with a comment of your own.
    NotYours,
    /// The runner has no sprint to work on.
    /// Run `scrumline sprint go`, or plan and commit a backlog.
    NothingCommitted,
    /// No work can be picked up now.
    /// Ask `scrumline show KEY` what holds an item back.
    NothingReady,
    /// What you named has no open work to forecast or to cut.
    /// Name open work, a sprint or a release.
    NothingToForecast,
    /// The update holds no change.
    /// Give a state, a note, a link or points.
    NothingToUpdate,
    /// The item cannot close while parts of it are open.
    /// Finish or remove each of them.
    OpenParts,
    /// A parent, a rank or a sprint would cross into another project.
    /// Choose an item of the same project, or link the two.
    OtherProject,
    /// The token or the login is limited to other projects.
    /// Ask for one whose `--only` includes this project.
    OutOfSight,
    /// The server's answer was lost, and the change may have been made.
    /// Look before you repeat it.
    OutcomeUnknown,
    /// The issue has changed since the proposal, so nothing was written.
    /// Look at the issue, and propose again if that still makes sense.
    Outgrown,
    /// The output cannot be written.
    /// Check the free space where it is sent.
    Output,
    /// The month's model budget, or a sprint's room for added work, is used up.
    /// Raise `[budget]`, or add the story with `--displace`.
    OverBudget,
    /// A question to `ask` reached its limit of steps or tokens.
    /// Ask a narrower question, or raise the limit under `[ask]`.
    OverLimit,
    /// Nobody may review their own work.
    /// Ask another person or agent.
    OwnWork,
    /// An open plan has the same title and other content.
    /// Change or remove that plan, or give this one another title.
    PlanExists,
    /// The product owner agent did not finish planning.
    /// Read its output in the file that the hint names.
    PlanningFailed,
    /// The project has used its last key.
    /// Start another with `scrumline init KEY`.
    ProjectFull,
    /// The settings name a project that the store does not hold.
    /// Correct `project`, add `--project KEY`, or start or restore it.
    ProjectMissing,
    /// The repository's `pull_request` command failed.
    /// Check that setting.
    PullRequestFailed,
    /// Git cannot push to the remote.
    /// Check that it can push there without a prompt.
    PushFailed,
    /// The remote refused a push.
    /// Read its reason, and check its rules and quotas.
    PushRefused,
    /// This caller may only read.
    /// Ask for a `write` token or, in `ask`, use `--mode approve`.
    ReadOnly,
    /// The model of `ask` repeated a call.
    /// Nothing is needed: the model is told to use the first result.
    RepeatedCall,
    /// That word has a meaning of its own, and cannot name a sprint.
    /// Choose another name.
    ReservedName,
    /// The Teams address is an Office 365 connector, which Microsoft has retired.
    /// Make a webhook in Teams' Workflows.
    RetiredWebhook,
    /// A newer Scrumline stored this sprint of the runner's.
    /// Upgrade Scrumline.
    RunTooNew,
    /// The story or the sprint belongs to the runner.
    /// Leave a comment, or use `scrumline sprint rule`.
    RunnerHolds,
    /// A person has stopped the runner.
    /// Run `scrumline sprint resume`.
    RunnerStopped,
    /// The settings would hand one of Scrumline's own secrets to an agent or a check.
    /// Remove it from `env`.
    SecretPassed,
    /// The server has too much work waiting.
    /// Try again in a moment.
    ServerBusy,
    /// The server failed while answering.
    /// Try again, and look in its log.
    ServerFailed,
    /// The server cannot be reached, so nothing was changed.
    /// Check that it is running, and check its address and any proxy.
    ServerUnreachable,
    /// GitHub or Linear suddenly lists no issues where it had some.
    /// Check that the token may still read them.
    SourceEmpty,
    /// `LINEAR_API_KEY` is missing or malformed.
    /// Set it as [Linear](linear.md) shows.
    SourceNotSetUp,
    /// Linear's rate limit is reached.
    /// Try again later; a sync goes on from where it stopped.
    SourceRateLimited,
    /// Linear refused the request.
    /// Check what the key may do, and run `scrumline doctor`.
    SourceRefused,
    /// Linear refused the key.
    /// Make a new one.
    SourceUnauthorized,
    /// Linear is not answering.
    /// Try again later.
    SourceUnavailable,
    /// Linear's answer is not understood.
    /// Correct or unset `LINEAR_API_URL`.
    SourceUnreadable,
    /// The sprint is closed.
    /// Read its `scrumline sprint report`, or create another.
    SprintClosed,
    /// A sprint already has that name.
    /// Choose another.
    SprintExists,
    /// The sprint has not begun, so it has no report.
    /// Use `scrumline capacity` for a sprint that is still to come.
    SprintNotClosed,
    /// Another sprint is still running.
    /// Close it with `scrumline sprint close`.
    SprintRunning,
    /// The sprint has no dates, as when it came from a CSV file.
    /// Read it from Jira with `scrumline sync`.
    SprintUndated,
    /// The item has changed since the revision that you gave.
    /// Read it again, and base the edit on that.
    StaleRevision,
    /// Programs that the last runner started have not ended.
    /// End them, and try again.
    StillRunning,
    /// Another process has been writing to the store for over a minute.
    /// Let it finish or stop it, and try again.
    StoreBusy,
    /// The store holds something unreadable.
    /// Move it aside, then import a backup or sync again.
    StoreDamaged,
    /// The disk that holds the store failed a read or a write.
    /// Check its free space, and try again.
    StoreDisk,
    /// The database failed.
    /// Run `scrumline doctor`.
    StoreFailed,
    /// The store is not where it should be.
    /// Restore it with `scrumline import`, or start anew with `scrumline init KEY`.
    StoreMissing,
    /// The store was moved, deleted or replaced while in use.
    /// Run `scrumline doctor`, and try again.
    StoreMoved,
    /// A backup can be restored only into a store that holds no work.
    /// Move the old store's folder aside first.
    StoreNotEmpty,
    /// The store was replaced while the runner was using it.
    /// Run `scrumline sprint run` again.
    StoreReplaced,
    /// A newer Scrumline has upgraded the store.
    /// Upgrade this copy too.
    StoreTooNew,
    /// The PostgreSQL database cannot hold a store as it is set up.
    /// Mend what the message names; [PostgreSQL](postgres.md) says what is needed.
    StoreUnfit,
    /// PostgreSQL cannot be reached.
    /// Check that it is running, and check `SCRUMLINE_DATABASE_URL`.
    StoreUnreachable,
    /// The store's folder cannot be written to.
    /// Check its permissions and free space.
    StoreUnwritable,
    /// A submodule cannot be fetched, or an agent changed one.
    /// Check that git can reach it, or set `without_submodules = true`.
    Submodules,
    /// Another runner has taken this sprint over.
    /// Follow that one with `scrumline sprint watch`.
    TakenOver,
    /// A secure connection cannot be made.
    /// Check the system's certificates and `SSL_CERT_FILE`.
    Tls,
    /// A text, a file or a request is over its [limit](limits.md).
    /// Send less, or keep it elsewhere and link to it.
    TooLarge,
    /// A title, a comment, a report or another text is over its [limit](limits.md).
    /// Shorten it, and attach the rest.
    TooLong,
    /// There are more items, views, goals or pull requests than the [limit](limits.md) allows.
    /// Use fewer, or work in several goes.
    TooMany,
    /// An agent has used up the calls of one run.
    /// Stop; the runner keeps the work.
    TooManyCalls,
    /// The item has as many labels as it may.
    /// Remove some first.
    TooManyLabels,
    /// The server has had too many such requests.
    /// Wait a moment, and try again.
    TooManyRequests,
    /// The report leaves too many things undone.
    /// Group related things into one.
    TooMuchUndone,
    /// The request took too long to arrive.
    /// Check the connection.
    TooSlow,
    /// The folder has two stores, and neither was touched.
    /// Stop every running Scrumline, and move one aside as the hint shows.
    TwoStores,
    /// A proposal was sent, and the issue does not show it.
    /// Look at the issue; `approve` checks again, and `reject` closes the proposal.
    Unconfirmed,
    /// An agent has unfinished work, or tried to reassign started work.
    /// Finish it or hand it back, or take a second item by its key.
    UnderWay,
    /// A check of the set-up, the branch or the store failed.
    /// Follow the hints, and run `scrumline doctor` again.
    Unhealthy,
    /// The Jira board or the GitHub Project was not found.
    /// Correct its name in the settings.
    UnknownBoard,
    /// The file's dates could be read in more than one order.
    /// Add `--date-order dmy`, `mdy` or `ymd`.
    UnknownDateOrder,
    /// The settings name a field that Jira or the GitHub Project lacks.
    /// Correct that setting.
    UnknownField,
    /// The file is not one that `import` reads.
    /// Give a Jira CSV export, beads' `issues.jsonl` or a backup.
    UnknownFormat,
    /// That is not one of the runner's metrics.
    /// Use one from the hint.
    UnknownMetric,
    /// Nobody has that name.
    /// Give an assignee's name, or an entry of `[people]`.
    UnknownPerson,
    /// There is no such project, or the account may not see it.
    /// Check its key and the account's permissions.
    UnknownProject,
    /// That is not a kind of link.
    /// Use `blocked-by`, `blocks`, `relates-to`, `duplicates` or `duplicated-by`.
    UnknownRelation,
    /// There is no release of that name.
    /// Check its spelling.
    UnknownRelease,
    /// The repository is not in the settings, or the forge did not find it.
    /// Add or correct it in `scrumline.toml`.
    UnknownRepository,
    /// That is not a token's scope.
    /// Use `read`, `write` or `approve`.
    UnknownScope,
    /// That is not a set of tools.
    /// Use `all`, or some from the hint.
    UnknownSet,
    /// There is no such sprint.
    /// List them with `scrumline sprint list`.
    UnknownSprint,
    /// The item cannot have that state.
    /// Use one from the hint or, if it is new at the source, sync first.
    UnknownState,
    /// Scrumline cannot tell whether a status means started or finished.
    /// Say so, like `--status "In QA=in_progress"`.
    UnknownStatus,
    /// There is no team of that name.
    /// List them with `scrumline teams`.
    UnknownTeam,
    /// There is no tool of that name.
    /// Look it up in [Tools](tools.md).
    UnknownTool,
    /// That is not a type of item.
    /// Use one from the hint, or add it under `[states]`.
    UnknownType,
    /// The story's work has not merged, and marking it done would abandon it.
    /// Wait for the merge, or run `scrumline edit KEY --assignee me --state done`.
    Unmerged,
    /// A file cannot be read.
    /// Check its name and permissions.
    Unreadable,
    /// The file to import or to send cannot be read.
    /// Check its name and permissions.
    UnreadableFile,
    /// A file or a folder cannot be written.
    /// Check that the folder exists, and its permissions and free space.
    Unwritable,
    /// This program is too old for that call to the server.
    /// Upgrade Scrumline on this machine.
    UpgradeClient,
    /// The server is too old for that call, or is not Scrumline.
    /// Check the address, or upgrade the server.
    UpgradeServer,
    /// The command line is not understood, or a flag contradicts the settings.
    /// Add `--help` to see how the command is used.
    Usage,
    /// The link that makes a plan's later wave wait cannot be removed.
    /// Finish or remove the earlier work.
    WaveOrder,
    /// With these settings, a plan's waves would not wait for each other.
    /// Add `"is blocked by"` to `links` under `[blockers]`.
    WavesWouldNotBlock,
    /// Several chat services are set up.
    /// Choose one with the setting `chat`.
    WhichChat,
    /// Several people have that name.
    /// Give the whole name, or the account's id.
    WhichPerson,
    /// There are several projects.
    /// Add `--project KEY`, or set `project` in the settings.
    WhichProject,
    /// There are several repositories or remotes.
    /// Add `--repository NAME`, or name one in the settings.
    WhichRepository,
    /// There are several teams.
    /// Add `--team NAME`.
    WhichTeam,
    /// The repository's `url` is somebody's working copy.
    /// Name the server that it pushes to, or a bare repository.
    WorkingCopy,
    /// The HTTP method is wrong for that address.
    /// Call every tool with `POST`.
    WrongMethod,
    /// A call does not belong to an agent's current run.
    /// Leave the runner's variables as they were set, and stop if the run is over.
    WrongRun,
    /// The story is not at a stage where that can be done.
    /// See where it stands with `scrumline sprint watch`.
    WrongStage,
    /// A newer server sent a code that this version does not know.
    /// Go by the message and the hint.
    #[serde(other)]
    Unknown,
}

/// What the manual says of a code.
pub struct Explanation {
    pub meaning: &'static str,
    pub next_step: &'static str,
}

impl Code {
    pub const ALL: &'static [Self] = Self::VARIANTS;

    /// `None` for a code whose comment lacks its two lines.
    pub fn explanation(self) -> Option<Explanation> {
        let (meaning, next_step) = self.get_documentation()?.split_once('\n')?;
        Some(Explanation {
            meaning: meaning.trim(),
            next_step: next_step.trim(),
        })
    }
}
