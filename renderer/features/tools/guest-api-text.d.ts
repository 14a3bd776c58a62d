declare module '*/guest-api.ts?raw' {
  const text: string;
  export default text;
}
