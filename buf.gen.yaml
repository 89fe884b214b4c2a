version: v2
clean: true
plugins:
  - local: protoc-gen-es
    out: packages/proto/gen
    opt:
      - target=ts
      - import_extension=js
  - local: ["node", "dist/packages/api/generate/main.js"]
    out: packages/proto/gen
    strategy: all
    opt:
      - target=ts
      - import_extension=js
