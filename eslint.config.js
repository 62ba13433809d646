import js from '@eslint/js';
import {defineConfig} from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  {ignores: ['.env*/', 'build*/']},
  js.configs.recommended,
  {files: ['**/*.ts'], extends: [typescript.configs.recommended]},
  {
    // Tests and benchmarks hold code for both Node.js and the page.
    files: ['**/*.js'],
    languageOptions: {globals: {...globals.browser, ...globals.node, ...globals.worker}},
  },
  {
    files: ['tests/web/**', 'bench/js/**'],
    languageOptions: {
      globals: Object.fromEntries(
        ['allowFrames', 'crashGpuProcess', 'gc', 'Module', 'spied', 'unlost'].map((name) => [
          name,
          'readonly',
        ]),
      ),
    },
  },
  {
    rules: {
      eqeqeq: 'error',
      'one-var': ['error', 'never'],
      'prefer-const': ['error', {destructuring: 'all'}],
    },
  },
  {
    files: ['**/*.ts'],
    rules: {'@typescript-eslint/no-unused-vars': ['error', {argsIgnorePattern: '^_'}]},
  },
);
