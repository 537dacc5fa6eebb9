// @ts-check
// For scripts/check-scripts, which installs the plugins in $CHECKERS.
import { createRequire } from "node:module";

const load = createRequire(`${process.env.CHECKERS}/`);
const jsdoc = load("eslint-plugin-jsdoc");

export default [
  load("@eslint/js").configs.recommended,
  {
    plugins: { jsdoc: jsdoc.default ?? jsdoc },
    rules: {
      // TypeScript knows the browser's and Node's names, and reports any other.
      "no-undef": "off",
      eqeqeq: "error",
      "no-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "jsdoc/require-jsdoc": "error",
      "jsdoc/check-param-names": ["error", { checkDestructured: false }],
    },
  },
];
