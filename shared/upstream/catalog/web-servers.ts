import { localLaunch, remoteLaunch, reviewed, type CatalogEntry } from './catalog-entry.ts';

export const WEB_SERVERS: CatalogEntry[] = [
  {
    name: 'playwright',
    title: 'Playwright',
    description: 'Drive a browser. Each agent gets its own, with an empty profile.',
    maker: 'Microsoft',
    docsUrl: 'https://github.com/microsoft/playwright-mcp',
    launch: localLaunch('npx', ['-y', '@playwright/mcp@0.0.86', '--isolated']),
    inputs: [],
    perAgent: true,
    tools: {
      ...reviewed('read', ['untrusted'], 'browser_wait_for'),
      // Each of the first six writes a file when given a `filename`. A call without one is judged as a read.
      ...reviewed(
        'write',
        ['untrusted'],
        `browser_snapshot browser_take_screenshot browser_find browser_console_messages browser_network_requests
        browser_network_request browser_close browser_resize browser_emulate_media browser_hover
        browser_navigate_back`,
      ),
      // The page sees whatever is done in it.
      ...reviewed(
        'write',
        ['untrusted', 'outbound'],
        `browser_navigate browser_tabs browser_click browser_drag browser_drop browser_type browser_press_key
        browser_fill_form browser_select_option browser_file_upload browser_handle_dialog`,
      ),
      ...reviewed('execute', ['untrusted', 'outbound'], 'browser_evaluate browser_run_code_unsafe'),
    },
    hints: {
      destructive: /^browser_(?!wait_for|snapshot|take_screenshot|find|console_|network_)/,
      openWorld: true,
    },
  },
  {
    name: 'context7',
    title: 'Context7',
    description: 'Current documentation of libraries.',
    maker: 'Upstash',
    docsUrl: 'https://github.com/upstash/context7',
    launch: remoteLaunch('https://mcp.context7.com/mcp'),
    inputs: [],
    perAgent: false,
    tools: reviewed('read', ['untrusted'], 'resolve-library-id query-docs'),
  },
  {
    name: 'deepwiki',
    title: 'DeepWiki',
    description: 'Generated documentation of public repositories, and answers about them.',
    maker: 'Cognition',
    docsUrl: 'https://docs.devin.ai/work-with-devin/deepwiki-mcp',
    launch: remoteLaunch('https://mcp.deepwiki.com/mcp'),
    inputs: [],
    perAgent: false,
    tools: reviewed('read', ['untrusted'], 'read_wiki_structure read_wiki_contents ask_question'),
  },
  {
    name: 'microsoft-learn',
    title: 'Microsoft Learn',
    description: "Microsoft's documentation and code samples.",
    maker: 'Microsoft',
    docsUrl: 'https://github.com/MicrosoftDocs/mcp',
    launch: remoteLaunch('https://learn.microsoft.com/api/mcp'),
    inputs: [],
    perAgent: false,
    tools: {
      ...reviewed('read', ['untrusted'], 'microsoft_docs_search microsoft_code_sample_search'),
      ...reviewed('read', ['untrusted', 'outbound'], 'microsoft_docs_fetch'),
    },
  },
  {
    name: 'brave',
    title: 'Brave Search',
    description: 'Search the web, news, images and places.',
    maker: 'Brave',
    docsUrl: 'https://github.com/brave/brave-search-mcp-server',
    launch: localLaunch(
      'npx',
      ['-y', '@brave/brave-search-mcp-server@2.1.4'],
      [{ name: 'BRAVE_API_KEY', value: '{{key}}', secret: true }],
    ),
    inputs: [{ key: 'key', label: 'API key', kind: 'secret', help: 'From your Brave Search API account.' }],
    perAgent: false,
    hosts: ['api.search.brave.com'],
    tools: reviewed(
      'read',
      ['untrusted'],
      `brave_web_search brave_local_search brave_video_search brave_image_search brave_news_search
      brave_place_search brave_summarizer brave_llm_context`,
    ),
    hints: { destructive: null, openWorld: true },
  },
];
