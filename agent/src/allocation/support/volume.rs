//! The fields of a volume, and of its mounts.

use k8s_openapi::api::core::v1::{
    ClusterTrustBundleProjection, ConfigMapProjection, ConfigMapVolumeSource, DownwardAPIProjection,
    DownwardAPIVolumeFile, DownwardAPIVolumeSource, EmptyDirVolumeSource, EphemeralVolumeSource, HostPathVolumeSource,
    ImageVolumeSource, KeyToPath, NFSVolumeSource, PersistentVolumeClaimVolumeSource, PodCertificateProjection,
    ProjectedVolumeSource, SecretProjection, SecretVolumeSource, ServiceAccountTokenProjection, Volume, VolumeMount,
    VolumeProjection,
};
use nodectl_cluster::kubelet::Feature;

use super::{Review, is_other_than, is_set};

/// What a source looks like that was dropped on receipt, because it is newer than our types.
const UNKNOWN: &str = "(a source unknown to this version)";

impl Review {
    pub(super) fn mount(&mut self, path: &str, mount: &VolumeMount) {
        let VolumeMount {
            bind_mount_options,
            mount_path: _,
            mount_propagation: _,
            name: _,
            read_only: _,
            recursive_read_only: _,
            sub_path: _,
            sub_path_expr: _,
        } = mount;
        self.refuse(path, [("bindMountOptions", is_set(bind_mount_options))]);
    }

    pub(super) fn volume(&mut self, volume: &Volume) {
        let Volume {
            aws_elastic_block_store,
            azure_disk,
            azure_file,
            cephfs,
            cinder,
            config_map,
            csi,
            downward_api,
            empty_dir,
            ephemeral,
            fc,
            flex_volume,
            flocker,
            gce_persistent_disk,
            git_repo,
            glusterfs,
            host_path,
            image,
            iscsi,
            name,
            nfs,
            persistent_volume_claim,
            photon_persistent_disk,
            portworx_volume,
            projected,
            quobyte,
            rbd,
            scale_io,
            secret,
            storageos,
            vsphere_volume,
        } = volume;
        let path = &format!("spec.volumes[{name}]");
        self.refuse(
            path,
            [
                ("awsElasticBlockStore", aws_elastic_block_store.is_some()),
                ("azureDisk", azure_disk.is_some()),
                ("azureFile", azure_file.is_some()),
                ("cephfs", cephfs.is_some()),
                ("cinder", cinder.is_some()),
                ("fc", fc.is_some()),
                ("flexVolume", flex_volume.is_some()),
                ("flocker", flocker.is_some()),
                ("gcePersistentDisk", gce_persistent_disk.is_some()),
                ("gitRepo", git_repo.is_some()),
                ("glusterfs", glusterfs.is_some()),
                ("iscsi", iscsi.is_some()),
                ("photonPersistentDisk", photon_persistent_disk.is_some()),
                ("portworxVolume", portworx_volume.is_some()),
                ("quobyte", quobyte.is_some()),
                ("rbd", rbd.is_some()),
                ("scaleIO", scale_io.is_some()),
                ("storageos", storageos.is_some()),
                ("vsphereVolume", vsphere_volume.is_some()),
                (UNKNOWN, *volume == Volume { name: name.clone(), ..Default::default() }),
            ],
        );
        self.needs_api(
            path,
            [
                ("configMap", config_map.is_some()),
                ("csi", csi.is_some()),
                ("ephemeral", ephemeral.is_some()),
                ("persistentVolumeClaim", persistent_volume_claim.is_some()),
                ("secret", secret.is_some()),
            ],
        );

        self.gated(path, "image", image.is_some(), Feature::ImageVolume);
        let (None | Some(ImageVolumeSource { pull_policy: _, reference: _ })) = image;
        let (None | Some(NFSVolumeSource { path: _, read_only: _, server: _ })) = nfs;
        // What a claim is bound to is reviewed once it is bound.
        let (None | Some(PersistentVolumeClaimVolumeSource { claim_name: _, read_only: _ })) = persistent_volume_claim;
        let (None | Some(EphemeralVolumeSource { volume_claim_template: _ })) = ephemeral;
        let (None | Some(HostPathVolumeSource { path: _, type_: _ })) = host_path;
        if let Some(EmptyDirVolumeSource { medium, mode, size_limit: _ }) = empty_dir {
            let is_huge = medium.as_deref().is_some_and(|it| it == "HugePages" || it.starts_with("HugePages-"));
            self.refuse(
                path,
                [("emptyDir.medium", is_other_than(medium, "Memory") && !is_huge), ("emptyDir.mode", mode.is_some())],
            );
        }
        if let Some(ConfigMapVolumeSource { default_mode: _, default_user, items, name: _, optional: _ }) = config_map {
            self.refuse(
                path,
                [("configMap.defaultUser", default_user.is_some()), ("configMap.items.user", keys_have_user(items))],
            );
        }
        if let Some(SecretVolumeSource { default_mode: _, default_user, items, optional: _, secret_name: _ }) = secret {
            self.refuse(
                path,
                [("secret.defaultUser", default_user.is_some()), ("secret.items.user", keys_have_user(items))],
            );
        }
        if let Some(DownwardAPIVolumeSource { default_mode: _, default_user, items }) = downward_api {
            self.refuse(
                path,
                [
                    ("downwardAPI.defaultUser", default_user.is_some()),
                    ("downwardAPI.items.user", files_have_user(items)),
                ],
            );
        }
        if let Some(ProjectedVolumeSource { default_mode: _, default_user, sources }) = projected {
            self.refuse(path, [("projected.defaultUser", default_user.is_some())]);
            sources.iter().flatten().for_each(|source| self.projection(&format!("{path}.projected.sources"), source));
        }
    }

    fn projection(&mut self, path: &str, source: &VolumeProjection) {
        let VolumeProjection {
            cluster_trust_bundle,
            config_map,
            downward_api,
            pod_certificate,
            secret,
            service_account_token,
        } = source;
        if let Some(ClusterTrustBundleProjection {
            label_selector: _,
            name: _,
            optional: _,
            path: _,
            signer_name: _,
            user,
        }) = cluster_trust_bundle
        {
            self.gated(path, "clusterTrustBundle", true, Feature::ClusterTrustBundleProjection);
            self.refuse(path, [("clusterTrustBundle.user", user.is_some())]);
        }
        if let Some(PodCertificateProjection {
            certificate_chain_path: _,
            credential_bundle_path: _,
            key_path: _,
            key_type: _,
            max_expiration_seconds: _,
            signer_name: _,
            user,
            user_annotations: _,
        }) = pod_certificate
        {
            self.gated(path, "podCertificate", true, Feature::PodCertificateRequest);
            self.refuse(path, [("podCertificate.user", user.is_some())]);
        }
        self.needs_api(
            path,
            [
                ("configMap", config_map.is_some()),
                ("clusterTrustBundle", cluster_trust_bundle.is_some()),
                ("podCertificate", pod_certificate.is_some()),
                ("secret", secret.is_some()),
                ("serviceAccountToken", service_account_token.is_some()),
            ],
        );
        if let Some(ConfigMapProjection { items, name: _, optional: _ }) = config_map {
            self.refuse(path, [("configMap.items.user", keys_have_user(items))]);
        }
        if let Some(SecretProjection { items, name: _, optional: _ }) = secret {
            self.refuse(path, [("secret.items.user", keys_have_user(items))]);
        }
        if let Some(DownwardAPIProjection { items }) = downward_api {
            self.refuse(path, [("downwardAPI.items.user", files_have_user(items))]);
        }
        if let Some(ServiceAccountTokenProjection { audience: _, expiration_seconds: _, path: _, user }) =
            service_account_token
        {
            self.refuse(path, [("serviceAccountToken.user", user.is_some())]);
        }
    }
}

fn keys_have_user(items: &Option<Vec<KeyToPath>>) -> bool {
    items.iter().flatten().any(|KeyToPath { key: _, mode: _, path: _, user }| user.is_some())
}

fn files_have_user(items: &Option<Vec<DownwardAPIVolumeFile>>) -> bool {
    items
        .iter()
        .flatten()
        .any(|DownwardAPIVolumeFile { field_ref: _, mode: _, path: _, resource_field_ref: _, user }| user.is_some())
}
