//! Unattended sprints of coding agents.

pub mod agents;
pub mod commitment;
pub mod control;
pub mod live;
pub mod logs;
pub mod planning;
pub mod ready_work;
pub mod report;
mod report_message;
pub mod retro;
pub mod review;
pub mod rulings;
pub mod steps;
pub mod summary;
mod summary_message;
pub mod timetable;
pub mod transcript;
pub mod work;
