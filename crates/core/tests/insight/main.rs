mod changes;
mod finish;
mod forecast;
mod metrics;
mod published;
mod record;
mod risks;
