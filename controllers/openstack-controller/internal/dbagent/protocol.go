package dbagent

// This file has what the agent and the controller have to agree on.

// CommandInstall is the argument with which the agent copies itself to Program.
const CommandInstall = "install"

// The folders and files of the pod.
const (
	ProgramFolder = "/flotilla"
	Program       = ProgramFolder + "/mariadb-agent"

	VolumeFolder = "/var/lib/mysql"
	DataFolder   = VolumeFolder + "/data"
	Socket       = "/tmp/mysqld.sock"

	ConfigFolder = "/etc/mariadb"
	// OptionFile and PasswordFile are in ConfigFolder. The password is that of User.
	OptionFile   = "my.cnf"
	PasswordFile = "agent-password"

	// MembersFolder has the certificate by which the members know each other, and its authority.
	MembersFolder = "/etc/flotilla/members"
	// ServerFolder has the certificate that clients see, if the cloud has TLS.
	ServerFolder = "/etc/flotilla/server"
)

// User is the agent's account, which works only through the socket.
const User = "flotilla_agent"

// MembersHost is the name in the members' certificate.
const MembersHost = "mariadb-member"

// The ports of the pod. Galera has its own besides.
const (
	// ClientPort is where clients connect. In a cluster the agent listens there, and otherwise the server itself.
	ClientPort = 3306
	// writerPort is where the writer's agent accepts the connections that all agents pass on.
	writerPort = 3307
	// LocalPort is where a cluster member's server listens, on loopback.
	LocalPort = 3308
	// ReportPort serves ReadyPath, and what a Client asks for.
	ReportPort = 4570
)

// ReadyPath answers 200 while the member serves clients.
const ReadyPath = "/ready"

// The agent's environment.
const (
	// EnvName is the member's name, and EnvIP is its pod's address.
	EnvName = "MEMBER_NAME"
	EnvIP   = "POD_IP"
	// EnvMembers names all members, separated by spaces. It is unset for a single server.
	EnvMembers = "MEMBERS"
)

// PeerService returns the name of the Service that leads to a member's ReportPort.
func PeerService(member string) string { return member + "-peer" }
