pub fn run(_: crate::cli::Chat) -> anyhow::Result<std::process::ExitCode> {
    Ok(0.into())
}
