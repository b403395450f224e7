//! Changes a part of an object that others edit too.

use anyhow::{Context, Result};
use kube::api::{GetParams, PostParams};
use serde_json::Value;

use super::{Api, Refusal, absent_is_none, address_of};
use crate::runner::Step;
use crate::waiting::{Poll, until};

impl Api {
    /// The object of the same kind and name, whole.
    pub async fn find(&self, step: &Step, like: &Value) -> Result<Option<Value>> {
        let (collection, kind, name) = address_of(like);
        let found = self.send(step, || collection.get(name, &GetParams::default())).await;
        absent_is_none(found).with_context(|| format!("cannot read {kind} {name}"))
    }

    /// Applies each of `objects` that the cluster lacks.
    pub async fn create_missing(&self, step: &Step, objects: &[Value]) -> Result<()> {
        for object in objects {
            if self.find(step, object).await?.is_none() {
                self.apply(step, object).await?;
            }
        }
        Ok(())
    }

    /// Edits the object of the same kind and name, if there is one. It starts over if another wrote in between.
    pub async fn edit(&self, step: &Step, like: &Value, edit: impl Fn(&mut Value) -> Result<()>) -> Result<()> {
        let (collection, kind, name) = address_of(like);
        let as_nodectl = PostParams { field_manager: Some("nodectl".into()), ..PostParams::default() };
        let attempt = async || {
            let Some(current) = self.find(step, like).await? else { return Ok(Poll::Done(())) };
            let mut edited = current.clone();
            edit(&mut edited)?;
            if edited == current || self.only_says(step, || format!("update {kind} {name}")) {
                return Ok(Poll::Done(()));
            }
            match self.send::<Value>(step, || collection.replace(name, &as_nodectl, edited.to_string().into())).await {
                Err(error) if Refusal::code_of(&error) == Some(409) => Ok(Poll::NotYet(error.to_string())),
                result => result.map(|_| Poll::Done(())),
            }
        };
        let result = until(self.retry_for, attempt).await.and_then(|done| done.map_err(anyhow::Error::msg));
        result.with_context(|| format!("cannot update {kind} {name}"))
    }
}
