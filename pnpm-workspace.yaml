nodeLinker: hoisted
# DSH 0.1.0-rc.8 does not boot with the newer Cordis plugins that its caret ranges would pull in.
overrides:
  '@deepseek-ai/cordis': 4.0.1
  '@deepseek-ai/cosmokit': 1.8.2
  '@deepseek-ai/schemastery': 3.18.1
  '@deepseek-ai/cordis-plugin-group': 1.0.1
  '@deepseek-ai/cordis-plugin-hmr': 1.0.16
  '@deepseek-ai/cordis-plugin-include': 1.0.6
  '@deepseek-ai/cordis-plugin-loader': 1.0.2
  '@deepseek-ai/cordis-plugin-timer': 1.1.3
allowBuilds:
  '@deepseek-ai/dsh-subprocess-local': true
  '@google/genai': false
  esbuild: true
  koffi: true
  node: true
  node-pty: true
  pnpm: true
  protobufjs: false
  tesseract.js: false
# Keeps Word's numbers that are Chinese or come from a style, line breaks in a slide's table, and comments as openpyxl saves them.
patchedDependencies:
  officeparser@8.9.0: patches/officeparser@8.9.0.patch
