//! What node-driver-registrar does for a real driver.

use std::sync::Arc;

use axum::Router;
use tonic::{Request, Response, Result};

use self::wire::registration_server::{Registration, RegistrationServer};
use self::wire::{Nothing, PluginInfo, RegistrationStatus};
use crate::Driver;

mod wire {
    tonic::include_proto!("driver/pluginregistration");
}

pub fn routes(driver: Arc<Driver>) -> Router {
    Router::new().route_service("/pluginregistration.Registration/{call}", RegistrationServer::from_arc(driver))
}

#[tonic::async_trait]
impl Registration for Driver {
    async fn get_info(&self, _: Request<Nothing>) -> Result<Response<PluginInfo>> {
        Ok(Response::new(PluginInfo {
            r#type: "CSIPlugin".into(),
            name: self.settings.name.clone(),
            endpoint: self.settings.endpoint.display().to_string(),
            supported_versions: self.settings.versions.clone(),
        }))
    }

    async fn notify_registration_status(&self, request: Request<RegistrationStatus>) -> Result<Response<Nothing>> {
        self.journal.note("Notify", request.get_ref())?;
        Ok(Response::new(Nothing {}))
    }
}
