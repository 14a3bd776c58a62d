// For a tool that has no copy of its own.
export * from 'zod';
// oxlint-disable-next-line import/no-default-export -- zod has one
export { z as default } from 'zod';
