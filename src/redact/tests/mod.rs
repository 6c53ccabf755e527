mod behaviour;
mod corpus;
mod properties;
mod report;
mod tables;
mod template;
