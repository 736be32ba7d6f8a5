package v1beta1

// The condition types of a RedisCluster, besides those in package common.
const (
	// MasterAvailable is true while clients can write.
	MasterAvailable = "MasterAvailable"
	// Quorum is true while enough Sentinels answer and agree for a failover.
	Quorum = "Quorum"
	// ReplicasInSync is true while every replica is in sync with the master.
	ReplicasInSync = "ReplicasInSync"
	// Protected is false when the image, the spec or the placement of the pods takes a safeguard away.
	Protected = "Protected"
	// DataLost is true for a day after the cluster came back without the keys that it had.
	DataLost = "DataLost"
	// Healthy repeats Ready, for users of ucloud/redis-operator.
	Healthy = "Healthy"
)

// The reasons why a cluster is not Ready. While there is no master, MasterAvailable repeats them.
const (
	// ReasonMembersNotReady means that a Redis pod is missing or not ready.
	ReasonMembersNotReady = "MembersNotReady"
	// ReasonLoading means that a member is loading its data.
	ReasonLoading = "Loading"
	// ReasonReplicaNotSynced means that a replica is not in sync with the master.
	ReasonReplicaNotSynced = "ReplicaNotSynced"
	// ReasonSentinelsNotReady means that a Sentinel is not ready, or has a wrong list of pods.
	ReasonSentinelsNotReady = "SentinelsNotReady"
	// ReasonRollingUpdate means that pods are being replaced one at a time.
	ReasonRollingUpdate = "RollingUpdate"
	// ReasonScalingDown means that members are being removed.
	ReasonScalingDown = "ScalingDown"
	// ReasonSwitchingOver means that a switchover is in progress, or is waiting to begin.
	ReasonSwitchingOver = "SwitchingOver"
	// ReasonApplyingSettings means that some servers do not have the current settings or passwords yet.
	ReasonApplyingSettings = "ApplyingSettings"
	// ReasonFailingOver means that Sentinel is promoting a replica, or is about to.
	ReasonFailingOver = "FailingOver"
	// ReasonPromoting means that the controller is promoting a member.
	ReasonPromoting = "Promoting"
	// ReasonAttaching means that members and Sentinels are being pointed at the master.
	ReasonAttaching = "Attaching"
	// ReasonMasterUnreachable means that the master does not answer the controller, but may be serving clients.
	ReasonMasterUnreachable = "MasterUnreachable"
	// ReasonMasterFenced means that the master refuses writes, because it cannot confirm that it is the only one.
	ReasonMasterFenced = "MasterFenced"
	// ReasonVolumeFull means that a member's volume is full.
	ReasonVolumeFull = "VolumeFull"
	// ReasonMemoryFull means that the master has reached maxmemory, and refuses writes.
	ReasonMemoryFull = "MemoryFull"
	// ReasonAgentTooOld means that the controller's --agent-image is from an earlier release.
	ReasonAgentTooOld = "AgentTooOld"
	// ReasonStepFailing means that a command to a server keeps failing.
	ReasonStepFailing = "StepFailing"
	// ReasonAwaitingMembers means that a member which does not answer may have the newest data.
	ReasonAwaitingMembers = "AwaitingMembers"
	// ReasonNewestDataUnclear means that a person has to choose which member's data to keep.
	ReasonNewestDataUnclear = "NewestDataUnclear"
	// ReasonTakeoverNotRequested means that another operator made the pods, and TakeoverAnnotation is not set.
	ReasonTakeoverNotRequested = "TakeoverNotRequested"
)

// The reasons why a cluster is not Ready because one part of its spec cannot be applied. The rest is.
const (
	// ReasonSettingRefused means that a server refuses a setting.
	ReasonSettingRefused = "SettingRefused"
	// ReasonPasswordMissing means that the Secret or key in a passwordSecretRef is missing or unusable.
	ReasonPasswordMissing = "PasswordMissing"
	// ReasonRuleRefused means that the controller or a server refuses one of a user's ACL rules.
	ReasonRuleRefused = "RuleRefused"
	// ReasonTLSRefused means that a server cannot use TLS, or cannot use the certificate.
	ReasonTLSRefused = "TLSRefused"
	// ReasonServerTooOld means that the spec asks for users or TLS, and a server is older than 6.2.
	ReasonServerTooOld = "ServerTooOld"
	// ReasonShutdownScriptMissing means that the ConfigMap in shutdownConfigMap, or its script, is missing.
	ReasonShutdownScriptMissing = "ShutdownScriptMissing"
	// ReasonInvalidSwitchover means that SwitchoverAnnotation names a pod that is not a member.
	ReasonInvalidSwitchover = "InvalidSwitchover"
	// ReasonVolumeCannotShrink means that the claim template asks for less than the current size.
	ReasonVolumeCannotShrink = "VolumeCannotShrink"
	// ReasonVolumeCannotGrow means that the claim template asks for more, but the claims cannot be expanded.
	ReasonVolumeCannotGrow = "VolumeCannotGrow"
)

// The reasons of MasterAvailable, Quorum, ReplicasInSync, DataLost and Healthy.
const (
	// ReasonAnswering means that the master answers.
	ReasonAnswering = "Answering"
	// ReasonReached means that the Sentinels have a quorum.
	ReasonReached = "Reached"
	// ReasonTooFewSentinels means that they do not.
	ReasonTooFewSentinels = "TooFewSentinels"
	// ReasonInSync means that every replica is in sync.
	ReasonInSync = "InSync"
	// ReasonOutOfSync means that some replicas are not in sync.
	ReasonOutOfSync = "OutOfSync"
	// ReasonNoMaster means that there is no master to compare the replicas with.
	ReasonNoMaster = "NoMaster"
	// ReasonCameBackEmpty means that the cluster had keys, and came back with none.
	ReasonCameBackEmpty = "CameBackEmpty"
	// ReasonNoRecentLoss means that this has not happened in the last day.
	ReasonNoRecentLoss = "NoRecentLoss"
	// ReasonNotReady means that the cluster is not Healthy, because it is not Ready.
	ReasonNotReady = "NotReady"
)

// The reasons of Protected.
const (
	// ReasonAllPromises means that every safeguard is in force.
	ReasonAllPromises = "AllPromises"
	// ReasonNoVolumes means that the spec asks for emptyDir volumes, or that the cluster already ran on them.
	ReasonNoVolumes = "NoVolumes"
	// ReasonNoDefaultStorageClass means that there was no default storage class when the cluster was new.
	ReasonNoDefaultStorageClass = "NoDefaultStorageClass"
	// ReasonClaimRefused means that the namespace refused a claim when the cluster was new.
	ReasonClaimRefused = "ClaimRefused"
	// ReasonMovingToVolumes means that the master has not moved to its claim yet.
	ReasonMovingToVolumes = "MovingToVolumes"
	// ReasonNoPersistence means that nothing is saved to disk.
	ReasonNoPersistence = "NoPersistence"
	// ReasonVolumeTooSmall means that the default claims cannot grow to match the memory limit.
	ReasonVolumeTooSmall = "VolumeTooSmall"
	// ReasonNoMaxMemory means that the cluster ran without maxmemory, and holds too much data for the default.
	ReasonNoMaxMemory = "NoMaxMemory"
	// ReasonOneNode means that one node holds every copy of the data.
	ReasonOneNode = "OneNode"
	// ReasonOneZone means that one zone holds a majority of the members or of the Sentinels.
	ReasonOneZone = "OneZone"
	// ReasonOneMember means that the cluster has no replica, and so no failover. Quorum has this reason too.
	ReasonOneMember = "OneMember"
	// ReasonOldServer means that Redis or Sentinel is older than 6.2.
	ReasonOldServer = "OldServer"
	// ReasonCustomCommand means that the spec replaces a server's command line.
	ReasonCustomCommand = "CustomCommand"
	// ReasonCustomShutdown means that the spec has a shutdownConfigMap.
	ReasonCustomShutdown = "CustomShutdown"
	// ReasonTakingOver means that another operator's pods are still running.
	ReasonTakingOver = "TakingOver"
)

// The reasons of events.
const (
	// ReasonPromoted means that the controller made a member the master.
	ReasonPromoted = "Promoted"
	// ReasonPasswordChanged means that every server accepts a new password.
	ReasonPasswordChanged = "PasswordChanged"
	// ReasonSwitchedOver means that the controller moved the master to another member.
	ReasonSwitchedOver = "SwitchedOver"
	// ReasonSwitchoverOvertaken means that a failover during a requested switchover chose a different master.
	ReasonSwitchoverOvertaken = "SwitchoverOvertaken"
	// ReasonReplacingClaim means that a claim which never bound is recreated, because it differs from the template.
	ReasonReplacingClaim = "ReplacingClaim"
	// ReasonDataLost means that the cluster had keys, and came back with none.
	ReasonDataLost = "DataLost"
)
