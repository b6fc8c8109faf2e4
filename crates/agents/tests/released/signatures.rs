//! Every public item of the release, with its signature and its traits.

use std::{
    fmt::{Debug, Display},
    panic::{RefUnwindSafe, UnwindSafe},
};

use toolfold_agents::{Error, Parser};
use toolfold_core::Event;

fn traits() {
    fn error<T: std::error::Error + Clone + Debug + Display + 'static>() {}
    fn plain_data<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>() {}
    fn parser<T: Debug + Default + Send + Unpin + 'static>() {}
    error::<Error>();
    plain_data::<Error>();
    parser::<Parser>();
}

fn methods() {
    let _: fn() -> Parser = Parser::new;
    let _: fn(&mut Parser, &[u8]) -> Vec<Event> = Parser::push;
    let _: fn(&mut Parser) -> Result<Vec<Event>, Error> = Parser::finish;
    let _: fn(&mut Parser) -> Vec<String> = Parser::take_warnings;
}
