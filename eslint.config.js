// Lint rules for the page, which runs in a browser, and for all other scripts, which run in Node.
import js from '@eslint/js';
import globals from 'globals';

const HTML_SINKS = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

export default [
  { ignores: ['build/', 'traced-*/'] },
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { ignores: ['www/**'], languageOptions: { globals: globals.node } },
  // These hand functions to the browser to run.
  { files: ['tests/browser/**', 'bench/page.js'], languageOptions: { globals: globals.browser } },
  {
    files: ['www/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      'no-restricted-properties': [
        'error',
        ...HTML_SINKS.map((property) => ({ property, message: 'Text from a trace is not HTML.' })),
      ],
    },
  },
];
