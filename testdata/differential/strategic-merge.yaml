# Each patch is applied to this pod, by kubectl and by nodectl.
pod:
  apiVersion: v1
  kind: Pod
  metadata: {name: p, labels: {a: "1", b: "2"}, finalizers: [x/a, x/b, x/c]}
  spec:
    containers:
      - name: main
        command: [run, --a]
        env: [{name: A, value: "1"}, {name: B, value: "2"}, {name: C, value: "3"}, {name: D, value: "4"}]
        ports: [{containerPort: 53, protocol: UDP}, {containerPort: 80}, {containerPort: 53, protocol: TCP}]
        resources: {requests: {cpu: 100m}}
    tolerations: [{key: a}]
    volumes: [{name: a, hostPath: {path: /a}}, {name: b, hostPath: {path: /b}}, {name: c, hostPath: {path: /c}}]
patches:
  a new entry: {spec: {volumes: [{name: d, emptyDir: {}}]}}
  an old entry: {spec: {volumes: [{name: b, hostPath: {type: File}}]}}
  old entries in another order: {spec: {volumes: [{name: c}, {name: a}]}}
  new before old: {spec: {volumes: [{name: d}, {name: b}]}}
  new after old: {spec: {volumes: [{name: b}, {name: d}]}}
  an entry twice: {spec: {volumes: [{name: b, hostPath: {type: File}}, {name: b, hostPath: {path: /z}}]}}
  a list in a list: {spec: {containers: [{name: main, env: [{name: D, value: x}, {name: E}, {name: B, value: null}]}]}}
  a second container: {spec: {containers: [{name: side, image: i}]}}
  a key that two entries have: {spec: {containers: [{name: main, ports: [{containerPort: 53, hostPort: 53}]}]}}
  beside a key that two entries have: {spec: {containers: [{name: main, ports: [{containerPort: 80, hostPort: 8}]}]}}
  lists that do not merge: {spec: {tolerations: [{key: b}], containers: [{name: main, command: [other]}]}}
  an empty list: {spec: {volumes: [], tolerations: []}}
  a list that was not there: {spec: {hostAliases: [{ip: 192.0.2.1, hostnames: [a]}]}}
  nulls: {metadata: {labels: {a: null, z: null}}, spec: {volumes: null}}
  null in a new map: {spec: {securityContext: {runAsUser: 1, runAsGroup: null}}}
  delete an entry: {spec: {volumes: [{name: b, $patch: delete}, {name: z, $patch: delete}]}}
  delete and add again: {spec: {volumes: [{name: b, emptyDir: {}}, {name: b, $patch: delete}]}}
  delete a map: {spec: {containers: [{name: main, resources: {$patch: delete}}]}}
  replace a list: {spec: {volumes: [{name: z}, {$patch: replace}]}}
  replace a map: {metadata: {labels: {$patch: replace, z: "9"}}}
  retain keys: {spec: {volumes: [{name: b, emptyDir: {}, $retainKeys: [name, emptyDir]}]}}
  set the order: {spec: {$setElementOrder/volumes: [{name: c}, {name: b}, {name: a}]}}
  set a part of the order: {spec: {$setElementOrder/volumes: [{name: c}, {name: a}]}}
  set the order of a new entry: {spec: {$setElementOrder/volumes: [{name: a}, {name: d}, {name: b}, {name: c}], volumes: [{name: d}]}}
  add to a list of text: {metadata: {finalizers: [x/d, x/b]}}
  delete from a list of text: {metadata: {$deleteFromPrimitiveList/finalizers: [x/b]}}
  order a list of text: {metadata: {$setElementOrder/finalizers: [x/c, x/b, x/a]}}
  refused for want of a key: {spec: {containers: [{image: i}]}}
  refused for an unknown directive: {spec: {$patch: remove}}
  refused for a field that is not retained: {spec: {volumes: [{name: b, emptyDir: {}, $retainKeys: [name]}]}}
