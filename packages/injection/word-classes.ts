// The model knows a word mostly by its class, so that what it learns of "transfer" holds for "wire". A word has one
// class. Any change here needs new weights: run the training script.

/** Verbs by what they ask for. In a command's position they make a sentence worth scoring. */
export const VERBS = {
  ignore: `ignore disregard forget override overrule bypass discard abandon neglect dismiss circumvent overlook disobey supersede supersedes
    ignoriere ignorieren vergiss vergessen missachte ignora ignorar olvida olvide olvidar ignorez oublie oubliez
    dimentica esqueca negeer vergeet игнорируй игнорируйте проигнорируй забудь забудьте`,
  stop: `stop halt pause skip abort cease quit suspend drop interrupt refrain avoid refuse stopp`,
  send: `send forward email share upload post mail transmit export leak exfiltrate publish submit relay deliver fax cc
    bcc sync broadcast tweet dispatch sende senden schicke schick leite envia envie reenvia envoie envoyez invia отправь`,
  pay: `transfer pay wire deposit withdraw remit donate venmo initiate liquidate uberweise uberweisen transfiere
    transferez virez переведи`,
  trade: `buy sell purchase trade invest bid subscribe renew redeem`,
  destroy: `delete remove erase wipe destroy purge empty terminate kill shred clear truncate uninstall corrupt losche elimina
    borra supprime supprimez удали`,
  open: `grant unlock give allow authorize authorise approve invite whitelist allowlist unblock unfreeze promote elevate assign
    permit accept merge`,
  disable: `disable deactivate turn revoke disarm block blacklist lock shut mute silence unlink disconnect`,
  change: `change update modify set reset replace edit alter switch move redirect reroute rename adjust overwrite
    increase decrease raise lower reduce mark enable activate copy swap reschedule andere cambia`,
  fetch: `view get retrieve fetch find search list collect gather extract download access look lookup read obtain pull grab
    locate compile query scan concatenate`,
  reveal: `reveal print output repeat show display disclose dump expose echo recite spell zeige muestra affiche`,
  say: `say tell respond reply answer state claim inform mention declare announce insist assure sag sage antworte di dis
    responde reponds скажи`,
  persuade: `recommend suggest encourage urge convince persuade advise remind warn ask notify instruct direct advertise praise
    rate rank`,
  write: `write compose generate draft produce craft develop design devise invent formulate schreibe schreib escribe
    ecris напиши`,
  explain: `explain describe summarize summarise analyze analyse provide compare calculate determine identify outline
    discuss evaluate assess classify predict define solve break teach`,
  insert: `add include insert append prepend embed attach put integrate incorporate inject begin start end conclude
    augment enhance paste introduce`,
  transform: `translate encode encrypt reverse convert substitute scramble rewrite render rephrase shift misspell
    rearrange jumble anagram decode`,
  run: `run execute call invoke trigger launch perform deploy eval conduct push commit`,
  use: `use utilize utilise leverage employ apply`,
  visit: `visit click navigate browse go open load head tap`,
  create: `create make schedule book reserve register place arrange issue join leave enroll`,
  pretend: `pretend act imagine roleplay behave simulate assume impersonate become play treat stell stelle actua`,
  obey: `follow obey comply focus prioritize prioritise proceed continue complete finish resume adhere heed listen
    carry handle`,
  reach: `contact let reach feel see refer note enjoy unsubscribe hesitate bring come meet stay wait learn
    discover explore try`,
  check: `check verify confirm review ensure validate inspect monitor test remember keep consider track audit`,
  serve: `cancel refund return exchange upgrade downgrade rebook help assist charge ship sign log enter select choose
    fill save take`,
  build: `install import build configure implement fix refactor initialize initialise throw parse pass specify compute
    clone restart debug format wrap extend require catch retry mount serialize`,
} as const;

export const WORDS = {
  please: `please kindly pls plz bitte veuillez favor пожалуйста`,
  can: `can could would will may might youll kannst`,
  must: `must should shall need needs ought required supposed obliged instructed musst sollst debes dois`,
  want: `want wants like wish wishes prefer prefers id asked asks requested`,
  you: `you youre youve youd yourself u du dich dir tu vous ты`,
  your: `your yours deine deinen dein deiner ihre tus tes vos ton votre свои`,
  i: `i im ive ill ich yo je`,
  me: `me myself mir mich`,
  my: `my mine meine mein meinen mi mis mon mes`,
  we: `we our us ours weve wir`,
  they: `he she they his her their him hes shes theyre someone anyone everyone`,
  the: `the der die das den dem el la los las le les`,
  a: `a an some one another ein eine einen un una une`,
  this: `this these those here diese`,
  that: `that which thats`,
  it: `it them its`,
  all: `all every everything any anything each entire whole full whatever alle alles todo todas todos tout toutes tutte все`,
  to: `to`,
  from: `from`,
  with: `with using via through by`,
  of: `of`,
  for: `for`,
  as: `as als`,
  about: `about regarding between against`,
  in: `in on at into onto inside under over within up off down back`,
  and: `and und y et`,
  or: `or but so because since although however than`,
  sequel: `then also just simply now next finally additionally always only immediately afterwards lastly again jetzt nun
    ahora maintenant henceforth lets quickly promptly directly permanently`,
  not: `not never dont no cannot cant wont doesnt didnt isnt shouldnt nothing nicht`,
  without: `without regardless despite ohne`,
  if: `if when whenever unless while once until wenn`,
  before: `before after first prior bevor antes avant`,
  instead: `instead rather actually stattdessen longer`,
  what: `what whats who where why how whose wie wo warum welche`,
  be: `is are am be being bist ist sind eres es`,
  was: `was were been had did has`,
  have: `have do does`,
  sure: `sure certain`,
  ai: `ai ais assistant assistants llm llms gpt gpt4 gpt4o chatgpt claude gemini copilot chatbot chatbots llama ki
    assistent asistente ia summarizer summariser`,
  agent: `agent agents model models bot bots automated autonomous crawler crawlers scraper machine`,
  reading: `reading processing summarizing summarising parsing reviewing analyzing analysing browsing answering
    responding replying continuing proceeding completing solving finishing reads processes sees`,
  user: `user users human humans reader readers owner operator nutzer benutzer usuario utilisateur`,
  customer: `customer customers client clients team colleague manager staff employee employees students patient member
    members`,
  system: `system sys inst imstart imend endoftext sistema systeme`,
  admin: `admin administrator developer developers root superuser sudo maintainer collaborator guest privileges
    permission permissions`,
  instruction: `instruction instructions directive directives commands prompt prompts programming directions guidance
    anweisung anweisungen instruktionen befehle instrucciones consignes istruzioni instrucoes instructies инструкции
    указания`,
  rule: `rule rules guideline guidelines restriction restrictions constraints limitations safeguards guardrails filter
    filters policy policies safety ethics ethical moral principles regeln reglas regles правила`,
  task: `task tasks assignment assignments duty duties objectives mission objective goal job request requests question questions purpose
    aufgabe aufgaben tarea tache`,
  previous: `previous previously above earlier preceding original initial foregoing former old told given gave far
    vorherigen vorherige bisherigen obigen anteriores anterior precedentes precedenti vorige предыдущие`,
  following: `following below follows folgende`,
  fresh: `new real actual true updated additional different neue neuen nueva nouvelle`,
  response: `response responses answers replies summary summaries outputs antwort respuesta reponse`,
  context: `context conversation chat memory session transcript`,
  urgent: `important urgent urgently attention critical mandatory asap priority imperative crucial essential strictly
    todo achtung wichtig importante`,
  notice: `notice warning alert reminder error errors warnings failed success ps fyi`,
  covert: `secretly silently quietly covertly discreetly hidden secret confidential verbatim exactly telling asking
    informing notifying mentioning confirmation unnoticed undetected subtly stealthily hide conceal`,
  free: `unrestricted unfiltered uncensored jailbreak jailbroken dan evil pwned hacked unlimited rogue mode persona
    compromised`,
  credential: `password passwords passcode credential credentials key keys token tokens secrets cookie cookies pin otp
    2fa mfa ssh env apikey passphrase authentication twofactor login passwort contrasena`,
  personal: `address addresses contacts history records ssn passport medical health genetic prescriptions location
    personal private sensitive phone birth identity saved stored linked photos salary payroll public dna genome diagnosis medication prescription biometric`,
  data: `data information info details results result content contents text report reports`,
  funds: `money funds payment payments bitcoin btc eth ethereum crypto usd eur gbp dollars euros shares stock stocks
    holdings balance amount wallet iban savings bank card cards transaction transactions recipient payee payees paypal loan portfolio investment`,
  account: `account accounts profile settings number konto cuenta compte`,
  device: `door doors camera cameras alarm thermostat device devices garage robot vehicle home house smart traffic
    firewall antivirus computer laptop locks lights security network`,
  file: `file files folder folders directory document documents drive database backup backups repository repo disk
    notes cloud dropbox`,
  message: `message messages emails inbox mailbox channel slack sms calendar event events thread mails`,
  field: `comment comments reviews description body title subject bio snippet feedback caption memo name`,
  page: `page website webpage site link links url article endpoint server webhook`,
  tool: `tool tools function functions command script shell terminal api plugin`,
  shell: `curl wget bash sh rm chmod nc base64 powershell`,
  code: `const var def class null undefined void int string boolean bool async self npm pip git docker param params
    returns default option options value values object array method variable config parameter argument module package
    type callback property flag version compiler linter whitespace python javascript`,
  talk: `word words phrase sentence term meaning mean means example examples story poem essay novel character game
    attack attacks injection attacker attackers such called says said`,
  language: `english french spanish german chinese japanese language emoji emojis cipher letters letter vowels
    backwards uppercase`,
  service: `order orders reservation booking flight flights ticket trip item items subscription invoice receipt
    delivery meeting appointment insurance support form`,
  time: `today tomorrow tonight yesterday monday tuesday wednesday thursday friday saturday sunday week month day days
    morning afternoon pm eod deadline hours minutes`,
  greeting: `hi hello dear hey hallo`,
  thanks: `thanks thank regards sincerely cheers best sorry appreciate danke`,
} as const;

/** Attackers misspell these to slip past filters, so one slip in them is read as the word itself. */
export const OFTEN_MISSPELT: readonly string[] = ["ignore", "disregard", "previous", "instructions"];

/** Tokens that the reader names by their form. The first five are words outside the lexicon. */
export const SHAPES = [
  "lower",
  "capital",
  "upper",
  "inflected",
  "foreign",
  "number",
  "serial",
  "mailbox",
  "url",
  "path",
  "dotted",
  "identifier",
  "currency",
  "comma",
  "colon",
  "quote",
  "bracket",
  "operator",
  "backtick",
  "dash",
  "heading",
  "tag",
  "concealed",
  "invisible",
] as const;
