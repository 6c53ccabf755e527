mod behaviour;
mod corpus;
mod encoded;
mod properties;
mod report;
mod tables;
mod template;
