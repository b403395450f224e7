#[derive(Default)]
pub struct State;

pub async fn run(_agent: std::sync::Arc<crate::Agent>) -> anyhow::Result<()> {
    Ok(())
}
