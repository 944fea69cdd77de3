apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  # Add newName, to point at where you pushed the image.
  - name: fitmatrix
    newTag: 1.1.0
