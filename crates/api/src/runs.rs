//! Unattended sprints of coding agents.

pub mod agents;
pub mod commitment;
pub mod control;
pub mod live;
pub mod logs;
pub mod planning;
pub mod report;
mod report_message;
pub mod retro;
pub mod review;
pub mod rulings;
pub mod steps;
pub mod timetable;
pub mod transcript;
pub mod work;
