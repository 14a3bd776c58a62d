import './app/zod-without-eval.ts';
import './theme.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { startSession } from './api/sign-in.ts';
import { App } from './app/app.tsx';
import { ignoreRepeatedPresses } from './app/repeated-presses.ts';

startSession();
ignoreRepeatedPresses();

const root = document.getElementById('root');
if (root) {
  createRoot(root).render(
    <StrictMode>
      <App />
    </StrictMode>,
  );
}
