declare module '*-api.ts?raw' {
  const text: string;
  export default text;
}
