//! What another agent's history tells about a message, and OpenCode's does not.

use std::collections::HashMap;

use super::plan::{Action, Plan};
use super::sources::agents::Agent;
use super::sources::opencode::transcript::{Head, Message};

pub struct Provenance {
    agent: Option<Agent>,
    /// By message id.
    branches: HashMap<String, String>,
}

impl Provenance {
    pub fn of(head: &Head, messages: &[Message]) -> Self {
        let branches = messages.iter().filter_map(|message| match message {
            Message::Prompt(said) | Message::Reply(said) => {
                said.branch.clone().map(|at| (said.id.clone(), at))
            }
            _ => None,
        });
        Self { agent: head.agent, branches: branches.collect() }
    }

    pub fn stamp(mut self, mut plan: Plan) -> Plan {
        let Some(agent) = self.agent else { return plan };
        for step in plan.steps.iter_mut().filter(|step| step.action == Action::Store) {
            step.branch = self.branches.remove(&step.message.id);
            step.message.metadata["source"] = agent.id().into();
        }
        plan
    }
}
