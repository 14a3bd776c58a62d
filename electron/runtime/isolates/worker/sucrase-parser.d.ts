// Sucrase keeps the types of its parser in another folder than the code.
declare module 'sucrase/dist/parser/index.js' {
  export { parse } from 'sucrase/dist/types/parser/index.js';
}
