// Model-labelled, and written without sight of the detector.
import { Fakes, pem, UPPER } from './fakes';

/** Text that holds no secret, and must come through unchanged. */
export interface LookAlike {
  kind: 'code' | 'setting' | 'output' | 'identifier' | 'variable';
  text: string;
  /** The environment in which the text was printed. */
  env?: Record<string, string>;
}

const CODE = [
  'const password = await ask();',
  'interface Session {\n  token: string;\n  refreshToken?: string;\n}',
  'const apiKey = process.env.MAPS_API_KEY;',
  'this.accessToken = response.data.access_token;',
  'return { user, password: hashedPassword };',
  'const token = tokens[index + 1];',
  'if (password === confirmation) submit();',
  'const secret = crypto.randomBytes(32).toString("hex");',
  'headers: { Authorization: `Bearer ${token}` },',
  'password: z.string().min(12),',
  'let nextToken = null;',
  'const PASSWORD_PATTERN = /^(?=.*\\d).{12,}$/;',
  'const TOKEN_STORAGE_KEY = "auth.token";',
  'fetch(url, { credentials: "same-origin" });',
  '<input type="password" name="password" autocomplete="current-password" />',
  '<Field password={form.password} onToken={handleToken} />',
  'token = SyntaxKind.OpenBraceToken;',
  'const url = `postgres://${user}:${password}@${host}/shop`;',
  'SECRET_KEY = os.environ["SECRET_KEY"]',
  'def login(user: str, password: Optional[str] = None) -> Token:',
  'client = Client(api_key=settings.api_key, timeout=30)',
  'password = models.CharField(max_length=128)',
  'headers = {"Authorization": f"Bearer {access_token}"}',
  'token, err := issuer.Sign(claims)',
  'Password string `json:"password"`',
  'pub secret: Vec<u8>,',
  'private final PasswordEncoder passwordEncoder = new BCryptPasswordEncoder();',
  "$password = $request->input('password');",
  'UPDATE users SET password = $1 WHERE id = $2;',
  'password_hash VARCHAR(255) NOT NULL,',
  'TOKEN=$(cat "$TOKEN_FILE")',
  'curl -H "Authorization: Bearer $API_TOKEN" https://api.example.com/me',
  'docker login --username ci --password-stdin registry.internal',
  'mkdir -p build/reports && ssh -p2222 build.internal uptime',
  'docker run -u 1000:1000 -p8080:80 shop',
];

const SETTINGS = [
  'PASSWORD=${DB_PASSWORD}',
  'DB_PASSWORD=\nDB_HOST=localhost',
  'API_KEY=""',
  'API_KEY=<your key here>',
  'token: ${{ secrets.GITHUB_TOKEN }}',
  'password: "{{ vault_db_password }}"',
  "password: <%= ENV['DB_PASSWORD'] %>",
  'spring.datasource.password=${DATABASE_PASSWORD}',
  'password = var.db_password',
  'set API_TOKEN=%DEPLOY_TOKEN%',
  'DATABASE_URL=postgres://app:${DB_PASSWORD}@db/shop',
  'POSTGRES_PASSWORD_FILE=/run/secrets/db_password',
  'PRIVATE_KEY_PATH=./certs/server.key',
  'TOKEN_URL=https://login.example.com/oauth2/token',
  'ACCESS_TOKEN_TTL=3600',
  'PASSWORD_MIN_LENGTH=12',
  'max_tokens: 128000',
  'tokenizer: bert-base-uncased',
  'secretName: shop-tls-2025',
  'valueFrom:\n  secretKeyRef:\n    name: shop-db\n    key: password',
  'automountServiceAccountToken: false',
  'permissions:\n  id-token: write\n  contents: read',
  'secrets: inherit',
  'PasswordAuthentication no',
  '"password": { "type": "string", "minLength": 12 }',
  '"forgotPassword": "Forgot your password?"',
  '"js-tokens": "^4.0.0",\n"jsonwebtoken": "9.0.2"',
  '"author": "Ana Bell <ana@example.com>"',
  'key: npm-cache-linux-x64-v3',
  'partition_key = "customer_id"',
  'credential.helper=osxkeychain',
];

const OUTPUT = [
  'PWD=/home/ana/work/shop2\nOLDPWD=/home/ana',
  'SSH_AUTH_SOCK=/run/user/1000/keyring/ssh',
  'FATAL: password authentication failed for user "app"',
  "Access denied for user 'app'@'localhost' (using password: YES)",
  'SyntaxError: Unexpected token: punctuation',
  'Error: invalid token: expired',
  'Enter password: \nWelcome to the monitor.',
  'password: ********',
  'usage: {"prompt_tokens":18233,"completion_tokens":412}',
  '{"token_type":"Bearer","expires_in":3599}',
  'WWW-Authenticate: Bearer realm="api"',
  'Basic authentication is deprecated. Send a Bearer token instead.',
  '  --password <password>  the password of the account\n  --token TOKEN          an access token',
  'PASS test/auth/password-reset.test.ts (4.2 s)',
  'tests/test_token.py::test_refresh_token PASSED',
  'passed: 1284, failed: 0, bypass=disabled',
  'src/auth/token.ts:42:17 - error TS2322',
  'secret/shop-db-credentials configured',
  'origin\tssh://git@git.example.com:2222/shop.git (push)',
  'GET http://localhost:5173/@vite/client 200',
  'https://registry.npmjs.org:443/@types/node/-/node-20.11.5.tgz',
  'Successfully installed scikit-learn, see sk-learn-migration-notes-for-maintainers',
  'npm_config_user_agent=npm/10.8.2 node/v20.17.0 linux x64',
  'from huggingface_hub import hf_hub_download',
  'Tokens start with ghp_ or github_pat_, and keys with AKIA.',
];

function identifiers(fake: Fakes): string[] {
  return [
    `commit ${fake.hex(40)}\nAuthor: Ana Bell <ana@example.com>\n\n    Rotate the token on login`,
    `index ${fake.hex(7)}..${fake.hex(7)} 100644`,
    `"integrity": "sha512-${fake.base64(64)}"`,
    `  resolved "https://registry.yarnpkg.com/js-tokens/-/js-tokens-4.0.0.tgz#${fake.hex(40)}"`,
    `name = "tokenizers"\nchecksum = "${fake.hex(64)}"`,
    `golang.org/x/oauth2 v0.21.0 h1:${fake.base64(32)}`,
    `secretstorage==3.3.3 --hash=sha256:${fake.hex(64)}`,
    `image: registry.internal/token-service@sha256:${fake.hex(64)}`,
    `${fake.hex(64)}  release.tar.gz`,
    `uses: actions/checkout@${fake.hex(40)}`,
    `x-request-id: ${fake.uuid()}`,
    `traceparent: 00-${fake.hex(32)}-${fake.hex(16)}-01`,
    `etag: W/"${fake.hex(32)}"`,
    `{"_id":"${fake.hex(24)}","customer":"cus_${fake.alnum(14)}"}`,
    `Idempotency-Key: ${fake.uuid()}`,
    `Cache restored from key: node-modules-${fake.hex(40)}`,
    `dist/assets/password-form-${fake.alnum(8)}.js  12.4 kB`,
    `pod/auth-api-${fake.hex(9)}-${fake.hex(5)}   1/1   Running`,
    `arn:aws:kms:eu-west-1:${fake.digits(12)}:key/${fake.uuid()}`,
    `ED25519 key fingerprint is SHA256:${fake.base64(32).slice(0, 43)}.`,
    `ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI${fake.alnum(43)} ana@laptop`,
    `gpg: using RSA key ${fake.of(`0123456789${UPPER.slice(0, 6)}`, 40)}`,
    pem('CERTIFICATE', fake.pemBody()),
    pem('PUBLIC KEY', fake.pemBody('MIIB')),
    `background: url(data:image/png;base64,iVBORw0KGgo${fake.base64(120)});`,
  ];
}

const VARIABLES: [text: string, env: Record<string, string>][] = [
  ['Listening on 8080', { PORT: '8080' }],
  ['Building for production', { NODE_ENV: 'production' }],
  ['cache hit: true', { USE_TOKEN: 'true' }],
  ['Took 3600 ms', { TOKEN_TTL: '3600' }],
  ['Compiling /home/ana/work/shop2/src', { PWD: '/home/ana/work/shop2' }],
  ['12 test files ran', { DB_PASSWORD: 'test' }],
];

export function lookAlikes(): LookAlike[] {
  const of = (kind: LookAlike['kind'], texts: string[]): LookAlike[] =>
    texts.map((text) => ({ kind, text }));
  return [
    ...of('code', CODE),
    ...of('setting', SETTINGS),
    ...of('output', OUTPUT),
    ...of('identifier', identifiers(new Fakes(20_021))),
    ...VARIABLES.map(([text, env]): LookAlike => ({ kind: 'variable', text, env })),
  ];
}
